"""A TZX file to blocks. Damage in one block is reported, and the rest are still read."""

import io
import re
from typing import NamedTuple

from construct import Byte, Const, ConstructError, Struct

from loaders import limits
from loaders.common.fields import Fields, cause_of
from loaders.errors import FormatError, LimitError
from loaders.sentences import Text
from loaders.tape.formats import csw
from loaders.tape.formats.tzx import blocks as kinds
from loaders.tape.formats.tzx.blocks import KINDS, Kind, Meaning
from loaders.tape.formats.tzx.flow import FLOW_CONTROL, playing_order
from loaders.tape.model import Block, BlockList

SIGNATURE = b"ZXTape!\x1a"
Header = Struct(Const(SIGNATURE), "major" / Byte, "minor" / Byte)

_TRAILER = re.compile(rb"[\0\x1a]+|[\t\r\n -~\xa0-\xff]{5,4096}[\0\x1a]*")
_UNPLAYABLE = (kinds.C64_ROM, kinds.C64_TURBO, kinds.UNKNOWN)
_COMPLEX = (kinds.CSW, kinds.GENERALIZED, kinds.KANSAS)
_LISTS_READ = 200
"""Lists of notes are slow to parse, and no real tape has more than a few."""


class StoredBlock(NamedTuple):
    """A block's bytes in the file, with its ID."""

    raw: bytes


class StoredFile(NamedTuple):
    """What a file has besides its blocks."""

    version: tuple[int, int] = (1, 20)
    trailer: bytes = b""


class _Reader:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.stream = io.BytesIO(content)
        self.block_list = BlockList()
        self.flow_control: dict[int, tuple[Kind, Fields]] = {}
        self.trailer = b""
        self.budget = csw.Budget()
        self.lists = self.complex = 0

    def meaning(self, kind: Kind, fields: Fields, offset: int) -> Meaning:
        """Return what a block means. One that contradicts itself is a fault, and the rest of the tape is still read."""
        self.lists += kind is kinds.ARCHIVE or kind is kinds.SELECT
        fields["wanted"] = self.lists <= _LISTS_READ
        self.complex += kind in _COMPLEX
        try:
            limits.COMPLEX_BLOCKS.check(self.complex)
            if kind is kinds.CSW:
                fields["runs"], whole = csw.runs(kinds.CswBody.parse(fields.data), self.budget)
                if not whole and not fields.missing:
                    self.block_list.fault(offset, Text("its pulses end early"))
            elif kind is kinds.GENERALIZED:
                self.budget.take(8 * len(fields.data))
            return kind.meaning(fields)
        except LimitError as error:
            error.locate(block=len(self.block_list.blocks) + 1, offset=offset)
            raise
        except (ConstructError, FormatError) as error:
            if not fields.get("missing"):
                self.block_list.fault(offset, cause_of(error))
            return Meaning()

    def next_block(self) -> None:
        block_list, offset = self.block_list, self.stream.tell()
        kind = KINDS.get(self.stream.read(1)[0], kinds.UNKNOWN)
        try:
            fields = kind.layout.parse_stream(self.stream)
        except ConstructError:
            fields = None
            self.stream.seek(0, io.SEEK_END)
        cut = fields is None or bool(fields.get("missing"))
        if (cut or kind is kinds.UNKNOWN) and _TRAILER.fullmatch(self.content, offset):
            self.trailer = self.content[offset:]
            block_list.report.warn(
                Text("{count:,} bytes of text or padding follow the last block", count=len(self.trailer))
            )
            self.stream.seek(0, io.SEEK_END)
            return
        if fields is None:
            block_list.fault(offset, Text("the file ends inside the fields of this {kind} block", kind=kind.name))
            meaning = Meaning()
        else:
            block_list.cut_short(offset, fields.get("missing", 0))
            meaning = self.meaning(kind, fields, offset)
        is_flow_control, unplayable = kind in FLOW_CONTROL and not cut, kind in _UNPLAYABLE
        name = Text("unknown ({id:02X}h)", id=self.content[offset]) if kind is kinds.UNKNOWN else kind.name
        if is_flow_control:
            self.flow_control[len(block_list.blocks)] = kind, fields
        if unplayable and not cut:
            block_list.report.warn(Text("{kind} is kept, but not played", kind=name), block_list.next_place(offset))
        block_list.notes += meaning.labels
        stored = StoredBlock(self.content[offset : self.stream.tell()])
        block_list.add(
            Block(
                name,
                meaning.segments,
                meaning.data,
                meaning.note,
                offset,
                meaning.timing,
                stored,
                cut,
                is_flow_control,
                unplayable,
                kind is not kinds.UNKNOWN,
                is_label=kind in (kinds.GROUP_START, kinds.TEXT, kinds.MESSAGE),
            )
        )


def read(content: bytes) -> BlockList:
    if len(content) < Header.sizeof():
        raise FormatError(Text("the file ends inside the TZX header, at offset 8"))
    reader = _Reader(content)
    header = Header.parse_stream(reader.stream)
    while reader.stream.tell() < len(content):
        reader.next_block()
    reader.block_list.stored = StoredFile((header.major, header.minor), reader.trailer)
    if reader.flow_control:
        reader.block_list.order = playing_order(reader.block_list, reader.flow_control)
    return reader.block_list
