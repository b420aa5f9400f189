"""What a recording says against a file that its own checks would pass.

An image holds what someone meant it to. A recording may have been cut, spliced or clicked on since, so there a length
that is not the header's is damage, and so is a flaw in the signal that no checksum answers for.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import log

import numpy as np

from loaders.common.file import FileType, Machine
from loaders.common.report import clock_time
from loaders.machines.firmware import TapeFile
from loaders.machines.table import FIRMWARE
from loaders.tape.record import Record, flaw_times, is_varied
from loaders.tape.signal import CLOCK, Bits
from loaders.tape.timing import has_rom_timing

_TIMING_STEP, _NEAR_STEPS = 1.02, 2
"""Records whose bits are within two such ratios are one loader's."""
_LEAST_PILOT = 2000
"""Pulses, which is what wear leaves of the ROM's shorter pilot."""
_SIBLINGS = 2
"""So many of a loader's blocks must pass a checksum for each that fails it, to show that it has one."""
_OWN_FLAWS, _OWN_BYTES = 3, 64
"""A loader's block with so many flaws was written with them, and one with fewer bytes may be no data at all."""
_ONE_PLACE = CLOCK / 10
"""Clicks so near each other are one accident."""
_OWN_WEAK_BITS = 16
"""A splice leaves one or two. A block with so many has pulses of other kinds all through it."""
_SAME_PITCH, _NO_PAUSE, _ROM_PAUSE = 0.05, CLOCK / 2, 2 * CLOCK
"""Two blocks were saved as one if their pilots are within this share, and they follow at once; or on a Spectrum, which
waits a second, within two."""
_MSX_PAUSE = 3.5 * CLOCK
"""The longest that an MSX waits after a header, with what noise may take from its end."""
_HEADER_TIME = CLOCK
"""A header and the next leader take longer than this."""
_CPC_HEADER = 128, 400
"""What an accident may make of its 263 bytes."""


def _timing(record: Record) -> int:
    return round(log(record.zero + record.one, _TIMING_STEP))


def _flaw(record: Record) -> str:
    if record.breaks:
        return f"its clock breaks at {clock_time(record.breaks[0] / CLOCK)}, as at a splice"
    return f"a click at {clock_time(record.clicks[0] / CLOCK)} leaves its bits in doubt" if record.clicks else ""


def _is_like_the_rom(record: Record) -> bool:
    return has_rom_timing(record) and record.pilot.pulses > _LEAST_PILOT


def _is_data_after(record: Record, time: float) -> bool:
    """Rather than the next leader, which a record can run on into."""
    ones = np.bitwise_count(np.frombuffer(record.data, np.uint8))
    ends = record.data_start + np.cumsum(2 * (ones * record.one + (8 - ones) * record.zero))
    return is_varied(record.data[int(np.searchsorted(ends, time)) :])


def _is_drawn_out(record: Record) -> bool:
    """Whether its signal lasts so much longer than its bytes that it may have been pieced together over a header."""
    assert record.scheme
    code = record.scheme.reader.code(record.zero, record.one)
    return record.end - record.data_start > Bits(record.data, code).duration + _HEADER_TIME


def _is_headerless(item: TapeFile) -> bool:
    return item.file.type is FileType.BLOCK and item.records[0].machine is Machine.SPECTRUM


class _Loaders:
    """What the blocks of each of a tape's own loaders are like, so that one of them can be told from its siblings."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._verdicts = Counter((_timing(record), record.ok) for record in records if len(record.data) >= _OWN_BYTES)
        self._breaks = Counter(_timing(record) for record in records for _ in record.breaks)

    def doubt(self, record: Record) -> str:
        """What speaks against a block whose XOR fails, and that may never have had one."""
        near, is_long = (
            range(_timing(record) - _NEAR_STEPS, _timing(record) + _NEAR_STEPS + 1),
            len(record.data) >= _OWN_BYTES,
        )
        sound, unsound = (sum(self._verdicts[timing, verdict] for timing in near) for verdict in (True, None))
        has_few_clicks = len(record.clicks) < _OWN_FLAWS or record.clicks[-1] - record.clicks[0] < _ONE_PLACE
        is_rare = sum(self._breaks[timing] for timing in near) < _OWN_FLAWS and has_few_clicks
        is_marred = is_rare and bool(_flaw(record))
        if is_long and not record.is_garbled and sound >= (1 if is_marred else _SIBLINGS) * max(unsound, 1):
            return "its checksum fails, where that of the loader's other blocks holds"
        # A loader may open or close its data with bits of another kind.
        margin = _OWN_BYTES / 2 * 8 * (record.zero + record.one)
        first, last = record.data_start + margin, record.end - margin
        is_within = any(first < time < last and _is_data_after(record, time) for time in record.breaks)
        is_spliced = is_within and record.weak_bits < _OWN_WEAK_BITS
        return _flaw(record) if is_marred and (_is_like_the_rom(record) or is_spliced) else ""


def _doubt_of_neighbour(record: Record, following: Record) -> str:
    """What the nameless block just after it says against a block with no check, or with weak bits and only an XOR."""
    is_alike = abs(record.pilot.pulse / following.pilot.pulse - 1) < _SAME_PITCH
    is_sound = record.ok and (not record.weak_bits or (record.scheme and record.scheme.has_strong_check))
    if is_sound or not (following.scheme and is_alike):
        return ""
    pause, has_longer_pilot = following.start - record.end, record.pilot.pulses > following.pilot.pulses
    if not following.scheme.has_checksum:
        is_again = pause < _NO_PAUSE and has_longer_pilot and following.data.startswith(record.data[:-1])
        is_misread = record.scheme is not following.scheme and has_longer_pilot and len(record.data) < _OWN_BYTES
        is_header = is_misread and pause < _MSX_PAUSE and record.pilot.pulses > _LEAST_PILOT
        return "it stops, and starts again from its leader" if is_again else "it is a damaged header" * is_header
    if following.scheme.has_strong_check:
        is_header = pause < _NO_PAUSE and _CPC_HEADER[0] < len(record.data) < _CPC_HEADER[1]
    else:
        # A piece of its leader that is heard twice reads as 1s, and makes them seem too long.
        is_timed = has_rom_timing(record) or has_rom_timing(replace(record, one=following.one))
        is_header = pause < _ROM_PAUSE and has_longer_pilot and len(record.data) < _OWN_BYTES and is_timed
    return "it is a damaged header" * bool(is_header and following.ok and record.pilot.pulses > _LEAST_PILOT)


def _doubt_of_header(first: Record, last: Record) -> str:
    """What speaks against a Spectrum header whose XOR holds, as it may if it gains or loses an opening 0."""
    if not (first.header and first is not last and first.machine is Machine.SPECTRUM):
        return ""
    if first.is_cut and first.weak_bits:
        return "the last bits of its header are too faint to trust"
    is_flawed = bool(flaw_times(first))
    announced = replace(last, data=last.data[: (first.header.length or 0) + 2])  # A loader's own data may run on.
    if first.spare and (is_flawed or not announced.ok):
        return "its header ends within a byte"
    return _flaw(first) if is_flawed and not announced.ok else ""


def weighed(files: Sequence[TapeFile]) -> list[TapeFile]:
    """The files of a recording, with those marked as damaged that the evidence is against."""
    loaders = _Loaders([item.records[0] for item in files if _is_headerless(item)])

    nameless = [item.records[0] if item.file.type is FileType.BLOCK else None for item in files]
    machines = {item.records[0].machine for item in files if item.records[0].header}

    def doubt(item: TapeFile, following: Record | None) -> tuple[str, Record]:
        last = item.records[-1]
        flawed = next((record for record in item.records if _flaw(record)), last)
        if not last.scheme:
            return "", last
        if problem := _doubt_of_header(item.records[0], last):
            return problem, item.records[0]
        if not last.scheme.has_checksum and _flaw(flawed):
            return _flaw(flawed), flawed
        if last.scheme.has_checksum and item.file.ok is None and last.weak_bits and len(last.fragments) > 1:
            return "it was heard only in pieces, and no checksum says that they are all of it", last
        if _is_headerless(item) and item.file.ok is None and (problem := loaders.doubt(last)):
            return problem, last
        if _is_headerless(item) and item.file.ok and 0 < len(last.breaks) < _OWN_FLAWS:
            return _flaw(last), last  # An XOR misses lost zeros, and there is no length to go by.
        if item.file.type is FileType.BLOCK and item.file.ok and len(last.fragments) > 1 and _is_drawn_out(last):
            return "its signal is longer than its bytes, so a header may be lost in it", last
        # Bytes that have all moved by a bit keep their XOR, so it does not vouch for an end that hiss made up.
        if last.is_cut and (last.weak_bits or (last.machine is Machine.SPECTRUM and item.file.ok)):
            return "its last bits are too faint to trust", last
        if following and item.file.type is FileType.BLOCK and (problem := _doubt_of_neighbour(last, following)):
            return problem, last
        firmware = FIRMWARE[last.scheme.machine]
        is_borrowed = machines and last.machine not in machines and not firmware.could_have_saved(last)
        return "" if is_borrowed else firmware.doubt(item), last

    def judged(item: TapeFile, following: Record | None) -> TapeFile:
        if item.file.ok is False:
            flaw = _flaw(item.bad_record or item.records[-1])
            return item._replace(problem=f"{item.problem}; {flaw}") if flaw else item
        problem, record = doubt(item, following)
        return TapeFile(replace(item.file, ok=False), item.records, problem, record) if problem else item

    return list(map(judged, files, [*nameless[1:], None]))
