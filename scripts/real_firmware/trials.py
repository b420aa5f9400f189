"""The machines, and what is tried on each."""

from typing import NamedTuple

PLAY = "PLAY"
Step = tuple[float, str]
"""Seconds to wait, and then text to type, or PLAY."""


class Model(NamedTuple):
    driver: str
    """Its name in the emulator."""
    roms: tuple[str, ...]
    interfaces: int = 0
    """How many disk interfaces are plugged into an MSX."""
    kilobytes: int = 64
    """An MSX's RAM."""


ZX48 = Model("spectrum", ("spectrum.rom",))
ZX128 = Model("spec128", ("zx128_0.rom", "zx128_1.rom"))
PLUS3 = Model("specpls3", ("40092.ic7", "40093.ic8"))
CPC464 = Model("cpc464", ("cpc464.rom",))
CPC6128 = Model("cpc6128", ("cpc6128.rom", "cpcados.rom"))
MSX = Model("Philips_VG_8020-20", ("vg8020-20_basic-bios1.rom",))
MSX_DRIVE = Model(MSX.driver, (*MSX.roms, "disk.rom"), 1)
MSX_TWO, MSX_THREE = (MSX_DRIVE._replace(interfaces=count) for count in (2, 3))


class Trial(NamedTuple):
    model: Model
    release: str
    steps: tuple[Step, ...]
    remote: bool = True
    """The machine switches the motor. Otherwise the tape runs on from PLAY, as a phone does."""
    plays: bool = False
    """A whole game follows the load."""
    watches: bool = False
    """That game is between two normal computer players, and no key is pressed."""
    as_audio: bool = True
    """A tape goes in as the WAV that we export. Otherwise the emulator reads the release's own file."""
    packed: bool = False
    """As `pack` writes it at the higher speed. A CPC gets the game's file alone, so that its firmware does it all."""
    held: str = ""
    """An MSX key that is down while the machine starts."""
    advice: str = ""
    """The loader must refuse, with these words on the screen."""


_MENU = (5, "\n"), (4, PLAY)
_PLUS3_MENU = (6, "\n"), (10, PLAY)  # Its Loader tries the drive first.
_RUN = (3, 'RUN"\n'), (2, PLAY), (1, " ")
_TAPE_RUN = (3, "|TAPE\n"), *_RUN
_CAS = (12, 'BLOAD"CAS:",R\n'), (3, PLAY)
_DATE = (25, "\n")  # With a drive and no clock, an MSX asks for it.
_DISK = _DATE, (5, 'BLOAD"MILENIO",R\n')

TRIALS = {
    "zx48-tape": Trial(ZX48, "spectrum-tape", ((4, 'j""\n'), (3, PLAY)), plays=True),
    "zx128-tape": Trial(ZX128, "spectrum-tape", _MENU, plays=True, watches=True),
    "plus3-tape": Trial(PLUS3, "spectrum-tape", _PLUS3_MENU),
    "cpc464-tape": Trial(CPC464, "cpc-tape", _RUN, plays=True),
    "cpc464-phone": Trial(CPC464, "cpc-tape", _RUN, remote=False),
    "cpc464-cdt": Trial(CPC464, "cpc-tape", _RUN, as_audio=False),
    "cpc464-pack": Trial(CPC464, "cpc-tape", _RUN, as_audio=False, packed=True),
    "cpc6128-tape": Trial(CPC6128, "cpc-tape", _TAPE_RUN),
    "cpc6128-phone": Trial(CPC6128, "cpc-tape", _TAPE_RUN, remote=False),
    "cpc6128-pack": Trial(CPC6128, "cpc-tape", _TAPE_RUN, remote=False, packed=True),
    "cpc6128-disk": Trial(CPC6128, "cpc-disk", ((3, 'RUN"MILENIO\n'),), plays=True, watches=True),
    "msx-tape": Trial(MSX, "msx-tape", _CAS, plays=True),
    "msx-phone": Trial(MSX, "msx-tape", _CAS, remote=False),
    "msx-pack": Trial(MSX, "msx-tape", _CAS, remote=False, packed=True),
    "msx-drive-tape": Trial(MSX_DRIVE, "msx-tape", (_DATE, *_CAS)),
    "msx-drive-disk": Trial(MSX_DRIVE, "msx-disk", _DISK, plays=True, watches=True),
    "msx-two-tape": Trial(MSX_TWO, "msx-tape", (_DATE, *_CAS)),
    "msx-two-disk": Trial(MSX_TWO, "msx-disk", _DISK),
    "msx-three-tape": Trial(MSX_THREE, "msx-tape", (_DATE, *_CAS), advice="holding SHIFT"),
    "msx-three-shift": Trial(MSX_THREE, "msx-tape", (_DATE, *_CAS), held="SHIFT"),
    "msx-32k-tape": Trial(MSX._replace(kilobytes=32), "msx-tape", _CAS, advice="needs 64 KB"),
    "msx-16k-tape": Trial(MSX._replace(kilobytes=16), "msx-tape", _CAS, advice="needs 64 KB"),
}
