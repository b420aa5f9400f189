"""A tape going past a machine that is as slow to listen as the real one. The figures are not the product's own."""

from loaders.machines.cpc import tape as cpc
from loaders.tape.signal import CLOCK

CPC_MOTOR_WAIT = 2.6
"""Seconds of tape that pass before the firmware first reads it, on a 464 and a 6128 in MAME."""
SECONDS_TO_LOCK = {
    "spectrum": lambda cycle: 1 + 256 * cycle,
    "msx": lambda cycle: 1400 * cycle,
    "cpc": lambda cycle: 256 * cycle,
}
"""How much of a leader each firmware must hear."""
_CPC_CHORES = 1
"""Seconds allowed for printing a message or starting a program, between two blocks."""


class Cassette:
    def __init__(self, image, remote):
        self.records, self.remote, self.seconds = image.records, remote, 0.0

    def work(self, seconds):
        """The machine does something else, with the motor off if it can switch it."""
        self.seconds += seconds * (not self.remote)

    def hear(self, machine):
        """The next record that the firmware would catch, or None."""
        for record in self.records:
            listening = max(record.start / CLOCK, self.seconds)
            if record.data_start / CLOCK - listening >= SECONDS_TO_LOCK[machine](2 * record.pilot.pulse / CLOCK):
                self.seconds = record.end / CLOCK
                return record
        return None

    def start_cpc_motor(self):
        self.seconds += CPC_MOTOR_WAIT

    def cpc_file(self, name="", motor_is_on=False):
        """The next file of this name whose first block the firmware catches. It must then catch every other."""
        taken = []
        while not taken or not cpc.header_of(taken[-2]).is_last:
            if not motor_is_on:
                self.start_cpc_motor()
            while (record := self.hear("cpc")) and not cpc.header_of(record):
                pass
            assert record, "the tape has run out"
            fields = cpc.header_of(record)
            if taken or (fields.is_first and name in ("", cpc.name_of(fields))):
                taken += record, self.hear("cpc")
            self.work(_CPC_CHORES)
        file = cpc.files(taken)[0].file
        assert file.ok, "a block was missed"
        return file
