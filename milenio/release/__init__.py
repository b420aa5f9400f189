"""Our five tapes and disks: building them, and reading the game back out of them."""

from typing import NamedTuple

from loaders import Machine


class Release(NamedTuple):
    machine: Machine
    file_name: str

    @property
    def format(self) -> str:
        return self.file_name.rpartition(".")[2]

    @property
    def on_disk(self) -> bool:
        return self.format == "dsk"


RELEASES = {
    "msx-tape": Release(Machine.MSX, "milenio-msx.cas"),
    "msx-disk": Release(Machine.MSX, "milenio-msx.dsk"),
    "spectrum-tape": Release(Machine.SPECTRUM, "milenio-spectrum.tzx"),
    "cpc-tape": Release(Machine.CPC, "milenio-cpc.cdt"),
    "cpc-disk": Release(Machine.CPC, "milenio-cpc.dsk"),
}
