"""A Spectrum's whole state, as version 3 of the Z80 snapshot format holds it."""

import re
from functools import cached_property

from construct import Byte, Bytes, GreedyBytes, GreedyRange, Int16ub, Int16ul, Padding, Prefixed, Struct

BANK = 0x4000
_UNPACKED = 0xFFFF
"""A page that gives this as its length is stored as it is."""
_RUN = re.compile(rb"\xed\xed(.)(.)", re.DOTALL)
_FIRST_PAGE = 3
"""A 128K's banks are numbered from this page on."""
LOCKED_48K = 0x30
"""This value for port 7FFDh leaves a later model with 48 BASIC and 48 KB until it is reset."""
_MODEL_128K = 4
_BANK_OF_48K_PAGE = {8: 5, 4: 2, 5: 0}
Z80 = Struct(
    "af" / Int16ub,
    "bc" / Int16ul,
    "hl" / Int16ul,
    Padding(2),
    "sp" / Int16ul,
    "i" / Byte,
    "r" / Byte,
    "flags" / Byte,
    "de" / Int16ul,
    "other_bc" / Int16ul,
    "other_de" / Int16ul,
    "other_hl" / Int16ul,
    "other_af" / Int16ub,
    "iy" / Int16ul,
    "ix" / Int16ul,
    "interrupts" / Byte,
    "saved_interrupts" / Byte,
    "modes" / Byte,
    "more" / Prefixed(Int16ul, Struct("pc" / Int16ul, "model" / Byte, "paging" / Byte, "rest" / GreedyBytes)),
    "pages"
    / GreedyRange(
        Struct(
            "length" / Int16ul,
            "number" / Byte,
            "data" / Bytes(lambda page: BANK if page.length == _UNPACKED else page.length),
        )
    ),
)


class Snapshot:
    """The registers and the memory of a 48K or a 128K Spectrum."""

    def __init__(self, content: bytes) -> None:
        self.content, self.registers = content, Z80.parse(content)
        fields = self.registers
        self.pc: int = fields.more.pc
        self.is_128k = len(fields.pages) > len(_BANK_OF_48K_PAGE)
        self.paging: int = fields.more.paging if self.is_128k else 0
        """The last value that a 128K sent to its port 7FFDh."""
        self.refresh: int = fields.r & 0x7F | (fields.flags & 1) << 7
        self.border: int = fields.flags >> 1 & 7
        self.interrupt_mode: int = fields.modes & 3

    @cached_property
    def banks(self) -> dict[int, bytes]:
        """Each 16 KB of RAM, under the number that a 128K gives it."""
        return {
            page.number - _FIRST_PAGE if self.is_128k else _BANK_OF_48K_PAGE[page.number]: (
                page.data if page.length == _UNPACKED else _RUN.sub(lambda run: run[2] * run[1][0], page.data)
            )
            for page in self.registers.pages
        }

    @cached_property
    def memory(self) -> bytes:
        """The 64 KB that the processor sees, with zeros for the ROM."""
        return bytes(BANK) + self.banks[5] + self.banks[2] + self.banks[self.paging & 7]

    def on_128k(self) -> "Snapshot":
        """Return a 48K's state on a 128K that is locked as a 48K, which differs in its timing and its ROM."""
        more = {**self.registers.more, "model": _MODEL_128K, "paging": LOCKED_48K}
        pages = [
            {"length": _UNPACKED, "number": _FIRST_PAGE + bank, "data": self.banks.get(bank, bytes(BANK))}
            for bank in range(8)
        ]
        return Snapshot(Z80.build({**self.registers, "more": more, "pages": pages}))
