"""A custom loader's hundreds of small blocks as the few parts that they make."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from loaders.common.file import FileType
from loaders.machines.firmware import TapeFile
from loaders.tape.signal import MILLISECOND

_LARGEST = 1024
"""A small block has fewer bytes than this, since such loaders take a page or so at a time."""
_LONGEST_BREAK = 100 * MILLISECOND
"""The blocks of a run follow within this time, in which no machine can stop its tape and find its place again."""
_SHORTEST_RUN = 4
"""Fewer blocks may be one that damage has broken up, and are shown as they are."""


def _is_piece(item: TapeFile) -> bool:
    return item.file.type is FileType.BLOCK and len(item.file.data) < _LARGEST and not item.problem


def _joined(run: Sequence[TapeFile]) -> Sequence[TapeFile]:
    if len(run) < _SHORTEST_RUN:
        return run
    data, ok = b"".join(item.file.data for item in run), all(item.file.ok for item in run) or None
    return [TapeFile(replace(run[0].file, data=data, ok=ok), [record for item in run for record in item.records])]


def with_runs_joined(items: Sequence[TapeFile]) -> Iterator[TapeFile]:
    """Yield a tape's files, with each run of small nameless blocks that play without a break as one."""
    run: list[TapeFile] = []
    for item in items:
        is_near = run and item.records[0].data_start - run[-1].records[-1].end < _LONGEST_BREAK
        if not (is_near and _is_piece(item) and _is_piece(run[-1])):
            yield from _joined(run)
            run = []
        run.append(item)
    yield from _joined(run)
