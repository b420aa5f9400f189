"""What the parts of the scoreboard share."""

import json
import subprocess
from collections.abc import Sequence
from concurrent.futures import Executor
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

wear = import_module("tests.loaders.wear")


class Setting(NamedTuple):
    pool: Executor
    clones: Path | None
    seeds: range
    has_peers: bool


class Row(NamedTuple):
    title: str
    result: str
    complaints: Sequence[str] = ()


def listed(name: str, clones: Path | None) -> list[dict[str, Any]]:
    """Return the rows of one of this folder's lists, each with its file's `content`, or none without the clones."""
    if clones is None:
        return []
    rows = [json.loads(line) for line in Path(__file__).with_name(name).read_text().splitlines()]
    for row in rows:
        clone = clones / row["repo"].replace("/", "+") / "repo"
        row["content"] = subprocess.check_output(["git", "-C", clone, "cat-file", "blob", row["blob"]])
    return rows


def run(*command: str | Path) -> None:
    """Run an outside tool, and raise if it fails."""
    subprocess.run(command, check=True, capture_output=True)


def tally(title: str, complaints: Sequence[str]) -> Row:
    """Return a row that counts the cases with no complaint."""
    wrong = [complaint for complaint in complaints if complaint]
    return Row(title, f"{len(complaints) - len(wrong)} of {len(complaints)}", wrong)
