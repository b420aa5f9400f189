"""Compile the Z80 programs with SDCC 4.2: python scripts/build_native.py [OUT_DIR]

They go in milenio/native/bin unless told otherwise, with the addresses of their symbols.
Run `milenio build media --force` afterwards.
"""

import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from loaders import Machine
from milenio import native_constants
from milenio.native import FOLDER
from milenio.release import RELEASES
from milenio.release.recipes.table import recipe_of

SCENES = ("title", "setup", "toll", "chests", "talks", "tunnel", "board", "winner", "robot", "common", "ui")
CORE = ("main", "rules", "computer", "turn", *(f"scenes/{name}" for name in SCENES), "state", "sound", "draw")
"""From the top layer down: a file may use only those after it."""
STACK_BYTES = 256
"""For the game, and for the firmware's interrupt on top of it."""
OPTIONS = ("-mz80", "--sdcccall", "1", "--reserve-regs-iy", "--opt-code-size", "--max-allocs-per-node", "10000")


def run(folder: Path, *words: object) -> None:
    subprocess.run(list(map(str, words)), cwd=folder, check=True)


def link(folder: Path, objects: list[str], code: int, data: int) -> tuple[bytes, dict[str, int]]:
    run(folder, "sdcc", *OPTIONS, "--no-std-crt0", "--code-loc", code, "--data-loc", data, "-o", "out.ihx", *objects)
    run(folder, "makebin", "-s", 0x10000, "out.ihx", "out.bin")
    symbols = {name: int(at, 16) for name, at in re.findall(r"DEF (\w+) (\w+)", (folder / "out.noi").read_text())}
    return (folder / "out.bin").read_bytes()[code : symbols["_program_end"]], symbols


def assemble(folder: Path, name: str, machine: Machine, from_disk: bool = False) -> str:
    (folder / "generated.inc").write_text(native_constants.include(machine, from_disk))
    run(folder, "sdasz80", "-o", f"{name}.rel", FOLDER / f"{name}.s")
    return f"{name}.rel"


def check_layers(objects: list[Path]) -> None:
    """Exit if a compiled file uses a function or a variable of one before it."""
    above: dict[str, str] = {}
    for path in objects:
        symbols = re.findall(r"^S _(\w+) (Def|Ref)", path.read_text(), re.MULTILINE)
        for name, role in symbols:
            if role == "Ref" and name in above:
                sys.exit(f"{path.stem}.c uses {name} of {above[name]}.c, which is in a layer above it")
        above |= {name: path.stem for name, role in symbols if role == "Def"}


def build(machine: Machine, out: Path) -> dict[str, int]:
    recipe = recipe_of(machine)
    ticks = [path.stem for path in FOLDER.glob(f"{machine}-ticks.c")]
    with tempfile.TemporaryDirectory() as scratch:
        folder, units = (
            Path(scratch),
            (*CORE[:-2], *ticks, *CORE[-2:], *sorted(recipe.sources, key=machine.__eq__), "machine"),
        )
        (folder / "generated.h").write_text(native_constants.header(machine))
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda unit: run(folder, "sdcc", *OPTIONS, "-I.", "-c", FOLDER / f"{unit}.c"), units))
        compiled = [f"{Path(unit).name}.rel" for unit in units]
        check_layers([folder / name for name in compiled])
        objects = [assemble(folder, "start", machine), *compiled]
        program, symbols = link(folder, objects, recipe.game.load or 0, recipe.variables)
        if symbols["l__INITIALIZED"]:
            sys.exit("a variable has a starting value, which start.s does not give it")
        if (excess := recipe.variables + symbols["l__DATA"] + STACK_BYTES - recipe.stack) > 0:
            sys.exit(f"{machine}: the variables take {excess} bytes of the stack's room")
        (out / f"{machine}-game.bin").write_bytes(program)
        unpacker, _ = link(folder, [assemble(folder, "unpack", machine)], recipe.game.load or 0, 0)
        (out / f"{machine}-unpack.bin").write_bytes(unpacker)
        for name, release in RELEASES.items():
            if release.machine is machine and (FOLDER / f"{machine}-loader.s").exists():
                objects = [assemble(folder, f"{machine}-loader", machine, release.on_disk)]
                (out / f"{name}.bin").write_bytes(link(folder, objects, int(recipe.constants["LOADER"]), 0)[0])
    print(f"{machine}: {len(program)} bytes of program, {symbols['l__DATA']} of variables")
    return {name.removeprefix("_"): at for name, at in symbols.items() if re.match(r"_[a-z]|l__DATA", name)}


def main(out: str | Path = FOLDER / "bin") -> None:
    symbols = {machine: build(machine, Path(out)) for machine in Machine}
    Path(out, "symbols.json").write_text(json.dumps(symbols, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
