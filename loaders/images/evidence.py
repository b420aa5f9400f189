"""What a recording says against a file that its own checks would pass.

An image holds what someone meant it to. A recording may have been cut, spliced or clicked on since, so there a length
that is not the header's is damage, and so is a flaw in the signal that no checksum answers for.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import log

from loaders.common.file import FileType, Machine
from loaders.common.report import clock_time
from loaders.machines.firmware import TapeFile
from loaders.machines.table import FIRMWARE
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK

_TIMING_STEP = 1.04
"""Records whose bits are within about this ratio are one loader's."""
_SIBLINGS = 2
"""So many of a loader's blocks must pass a checksum for each that fails it, to show that it has one."""
_OWN_FLAWS, _OWN_BYTES = 3, 64
"""A loader's block with so many flaws was written with them, and one with fewer bytes may be no data at all."""


def _timing(record: Record) -> int:
    return round(log(record.zero + record.one, _TIMING_STEP))


def _flaw(record: Record) -> str:
    if record.breaks:
        return f"its clock breaks at {clock_time(record.breaks[0] / CLOCK)}, as at a splice"
    return f"a click at {clock_time(record.clicks[0] / CLOCK)} leaves its bits in doubt" if record.clicks else ""


def _is_own(record: Record) -> bool:
    return bool(record.machine and FIRMWARE[record.machine].could_have_saved(record))


def weighed(files: Sequence[TapeFile]) -> list[TapeFile]:
    """The files of a recording, with those marked as damaged that the evidence is against."""
    blocks = [item.records[0] for item in files if item.records[0].machine is Machine.SPECTRUM]
    verdicts = Counter((_timing(record), record.ok) for record in blocks if len(record.data) > 1)

    def siblings(record: Record, verdict: bool | None) -> int:
        return sum(verdicts[_timing(record) + step, verdict] for step in (-1, 0, 1))

    def doubt(item: TapeFile) -> tuple[str, Record]:
        last = item.records[-1]
        scheme, flawed = last.scheme, next((record for record in item.records if _flaw(record)), last)
        if not scheme or not last.machine:
            return "", last
        if scheme.has_checksum and item.file.ok is None:  # A custom loader's.
            sound, is_long = siblings(last, True), len(last.data) >= _OWN_BYTES
            is_marred = 0 < max(len(last.breaks), len(last.clicks)) < _OWN_FLAWS
            if (
                last.machine is Machine.SPECTRUM
                and is_long
                and sound >= (1 if is_marred else _SIBLINGS) * siblings(last, None)
            ):
                return "its checksum fails, where that of the loader's other blocks holds", last
            if is_marred and (last.breaks or _is_own(last)) and (is_long or _is_own(last)):
                return _flaw(last), last
        elif not scheme.has_checksum and _flaw(flawed):
            return _flaw(flawed), flawed
        elif not scheme.has_strong_check and item.file.type is FileType.BLOCK and 0 < len(last.breaks) < _OWN_FLAWS:
            return _flaw(last), last  # An XOR misses lost zeros, and there is no length to go by.
        return FIRMWARE[last.machine].doubt(item), last

    def judged(item: TapeFile) -> TapeFile:
        if item.file.ok is False:
            flaw = _flaw(item.bad_record or item.records[-1])
            return item._replace(problem=f"{item.problem}; {flaw}") if flaw else item
        problem, record = doubt(item)
        return TapeFile(replace(item.file, ok=False), item.records, problem, record) if problem else item

    return list(map(judged, files))
