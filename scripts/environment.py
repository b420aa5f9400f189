"""Make the project's own environment, .venv, and run a command in it. This needs only Python itself.

python scripts/environment.py play [ARGUMENT...]
python scripts/environment.py test [PYTEST ARGUMENT...]
python scripts/environment.py web [--port N] [--lan] [--build DIR]
"""

import os
import signal
import subprocess
import sys
import venv
from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PROGRAMS = FOLDER / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def install(extras: list[str]) -> None:
    """Only when pyproject.toml, the extras or the checkout's place have changed."""
    stamp, state = FOLDER / "installed", sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    done = stamp.read_text().split() if stamp.exists() else []
    if {state, *extras} <= set(done):
        return
    print("Setting up .venv. This happens once.", file=sys.stderr)
    if state not in done:
        venv.create(FOLDER, with_pip=True, clear=True, symlinks=os.name != "nt")
    target = f".[{','.join(extras)}]"
    options = ["--quiet", "--disable-pip-version-check", "--prefer-binary"]
    subprocess.run(
        [PYTHON, "-m", "pip", "install", *options, "--editable", target], cwd=ROOT, check=True, stdout=sys.stderr
    )
    # The installer writes the checkout's path in UTF-8, and on Windows Python 3.11 reads it in the code page, so an
    # accent anywhere in it would lose the project. A relative path has none.
    for pointer in FOLDER.glob("Lib/site-packages/*milenio*.pth"):
        pointer.write_text(os.path.relpath(ROOT, pointer.parent))
    stamp.write_text(" ".join({state, *extras, *(done if state in done else [])}))


def main(job: str = "", *arguments: str) -> int:
    if job not in ("play", "test", "web"):
        print(__doc__, file=sys.stderr)
        return 2
    more = os.environ.get("MILENIO_EXTRAS", "").replace(",", " ").split()
    try:
        install(["simulator" if job == "play" else job, *more])
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"Could not set up {FOLDER}: {error}")
    # Ctrl+C reaches the command too. Left to `subprocess`, it would be killed a moment later, with its work half done.
    for name in {"SIGINT", "SIGBREAK"} & set(dir(signal)):
        signal.signal(getattr(signal, name), lambda *_: None)
    if job != "test":
        command = [str(PROGRAMS / "milenio")] if job == "play" else [PYTHON, "-P", "-m", "scripts.website"]
        command += arguments
        if os.name != "nt":
            os.execv(command[0], command)
        return subprocess.call(command)
    os.chdir(ROOT)
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    for program, *words in (*CHECKS, ["pytest", "-n", "auto", "--dist", "worksteal", *arguments]):
        if status := subprocess.call([str(PROGRAMS / program), *words]):
            print(f"{' '.join([program, *words])} failed, with status {status}.", file=sys.stderr)
            return status
    return 0


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Milenio needs Python 3.11 or later.")
    sys.exit(main(*sys.argv[1:]))
