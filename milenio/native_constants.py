"""The constants that the Z80 game is compiled with, all taken from the Python game and its assets."""

from collections.abc import Iterable, Mapping
from enum import IntEnum

from loaders import Machine
from milenio.assets import ORIGINAL_LANGUAGE, model, sources, tunes
from milenio.game.narration import MODES
from milenio.machines import sound
from milenio.machines.table import new_computer
from milenio.players import plain
from milenio.release import layout, pack
from milenio.release.recipes.table import recipe_of
from milenio.rules import values
from milenio.rules.choices import Exit
from milenio.rules.engine import TUNNEL_YEARS
from milenio.scenes import board, chests, robot, talks, toll, tunnel, ui

Constants = dict[str, int | Iterable[int]]


def _numbered(prefix: str, names: Iterable[str]) -> Constants:
    return {f"{prefix}_{name}".upper(): number for number, name in enumerate(names)}


def _prefixed(prefix: str, numbers: Mapping[str, int]) -> Constants:
    return {f"{prefix}_{name}".upper(): number for name, number in numbers.items() if name.isidentifier()}


def _numbers(module: object, names: str) -> Constants:
    return {name: getattr(module, name) for name in names.split()}


def _of_the_pack() -> Constants:
    assets = sources.packaged(ORIGINAL_LANGUAGE).on_tape()
    texts, letters = pack.text_numbers(assets), list(assets.font)
    some = {"SPACE": " ", "0": "0", "A": "A", "ENYE": "Ñ", "BLANK": "_"}
    return {
        "PACK_HEADER": 0,
        "PICTURE_MIRRORED": pack.MIRRORED,
        "PICTURE_BLANK": list(assets.pictures).index("blank"),
        "CELL_FLIPPED": pack.FLIPPED,
        "FIRST_LETTER": pack.FIRST_LETTER,
        **{f"LETTER_{name}": pack.FIRST_LETTER + letters.index(letter) for name, letter in some.items()},
        **_numbered("table", pack.TABLES),
        **_numbered("kind", pack.KINDS),
        **_prefixed("flag", pack.FLAGS),
        **_prefixed("code", pack.CODES),
        **_prefixed("by", pack.BY),
        **_numbered("l", sources.layouts()),
        **_numbered("s", assets.tunes),
        "MUSIC": [list(assets.tunes).index(name) for name in tunes.pieces(assets.tunes)],
        **_prefixed("t", texts | {"nothing": texts["months"] + assets.texts["months"].index("")}),
    }


def _of_the_game() -> Constants:
    frames: tuple[type[IntEnum], ...] = robot.Face, robot.Arm, robot.Ball, chests.Lid
    return {
        **{name: value for name, value in vars(values).items() if name.isupper() and isinstance(value, int)},
        **{f"{kind.__name__}_{frame.name}".upper(): frame.value for kind in frames for frame in kind},
        **_prefixed("symbol", {"star": robot.STAR, "nothing": robot.NOTHING}),
        **_numbered("exit", (way.name for way in Exit)),
        **_numbered("mode", MODES),
        **_numbered("palette", model.PALETTES),
        **_numbers(ui, "BLINK MOMENT GLANCE REVEAL READING DRUM_BEATS"),
        **_numbers(board, "BALL_HOPS HANDOVER"),
        **_numbers(toll, "AT_BARRIER PAST_BARRIER"),
        **_numbers(talks, "TABLE_LINES"),
        **_numbers(tunnel, "WAY_COLUMNS COLUMN_TICKS RINGS RING_COLOURS"),
        **_numbers(sound, "LOUDEST SUSTAIN NOISE_PERIOD MUSIC_LOUDEST MUSIC_FADE MUSIC_FADE_TICKS"),
        **_numbers(plain, "AMPLE_POINTS AMPLE_CHEST LATE_YEAR RUSH_MONTHS GATHER_MONTHS EVEN_ODDS STARS_YEAR"),
        **_prefixed("step", {"hold": model.HOLD, "silence": model.SILENCE}),
        "LOWEST_NOTE": model.LOWEST_NOTE,
        "SEAT_ROLES": [model.ROLES.index(role) for role in model.SEAT_ROLES],
        "COLLARS": model.COLLARS,
        **_prefixed("role", {"black": model.ROLES.index("k"), "seat": model.ROLES.index("s")}),
        "TUNNEL_YEARS": [TUNNEL_YEARS[way] for way in Exit],
        "LESS_KEYS": list(chests.LESS_KEYS.encode()),
        "WAYS": [list(Exit).index(way) for way in tunnel.WAYS],
        "WAY_LAYOUTS": [list(sources.layouts()).index(tunnel.WAY_LAYOUTS[way]) for way in Exit],
    }


def _of_the_machine(machine: Machine) -> Constants:
    computer = new_computer(machine)
    return {
        f"ON_{machine}".upper(): 1,
        "VOICES": computer.chip.voices,
        "NOTE_PERIODS": [computer.chip.period(model.LOWEST_NOTE + step) for step in range(12)],
        "COLOURS": b"".join(computer.colours.get(role, computer.colours["k"]) for role in model.ROLES),
        "PALETTES": b"".join(computer.palettes[name] for name in model.PALETTES),
        "SEAT_BORDERS": computer.seat_borders,
        **recipe_of(machine).constants,
    }


def header(machine: Machine) -> str:
    """generated.h"""
    constants = _of_the_pack() | _of_the_game() | _of_the_machine(machine)
    spelled = {
        name: value if isinstance(value, int) else f"{{{', '.join(map(str, value))}}}"
        for name, value in constants.items()
    }
    return "".join(f"#define {name} {value}\n" for name, value in spelled.items())


def include(machine: Machine, from_disk: bool) -> str:
    """generated.inc, for the assembler."""
    recipe = recipe_of(machine)
    constants = {
        "FROM_DISK": int(from_disk),
        "GAME": recipe.game.load,
        "VARIABLES": recipe.variables,
        "STACK": recipe.stack,
        "BODY_LENGTH_AT": layout.BODY_LENGTH_AT,
        "BODY_AT": layout.Header.sizeof(),
        **recipe.constants,
    }
    return "".join(f"{name} = {value}\n" for name, value in constants.items() if isinstance(value, int))
