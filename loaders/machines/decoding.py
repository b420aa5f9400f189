"""Reading a tape as it plays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from loaders.common.file import File, Machine, machine_named
from loaders.machines.table import FIRMWARE, SCHEMES
from loaders.tape.decoder import RecordDecoder
from loaders.tape.record import Record


class Decoder:
    """Finds records in pulses as they come: those of one machine's scheme, or of any. `start` is in T-states."""

    def __init__(self, machine: Machine | str | None = None, *, start: float = 0) -> None:
        named = machine_named(machine)
        self._decoder = RecordDecoder([FIRMWARE[named].scheme] if named else SCHEMES, start)

    def feed(self, pulses: ArrayLike, *, last: bool = False) -> list[Record]:
        """Return the records that these pulses complete. `last` says that silence follows, which ends any record."""
        return [item for item in self._decoder.feed(np.asarray(pulses, np.float64), last) if isinstance(item, Record)]

    @property
    def current(self) -> Record | None:
        """The record that is being read, as far as it has come; None during a pilot or a silence."""
        reader = self._decoder.reader
        return reader.record(self._decoder.time) if reader else None


def files_in(records: Sequence[Record]) -> list[File]:
    """Return the files that these records make, in order. One that lacks some of its records has `ok` False."""
    found = (
        firmware.tape_files([r for r in records if r.machine is machine]) for machine, firmware in FIRMWARE.items()
    )
    return [
        item.file
        for item in sorted((item for items in found for item in items), key=lambda item: item.records[0].data_start)
    ]
