"""The addresses that open an MSX binary, on tape and on disk alike."""

from typing import Any

from construct import Int16ul, Struct

from loaders.common.file import File, FileType, Machine
from loaders.errors import LossError
from loaders.messages import Place
from loaders.sentences import Text

Addresses = Struct("first" / Int16ul, "last" / Int16ul, "entry" / Int16ul)
_USUAL_ADDRESS = 0x9000
"""Code with no address of its own loads here, or lower if it would not fit below the top of memory."""


def to_file(name: str, content: bytes, **more: Any) -> File:
    fields = Addresses.parse(content)
    size = (fields.last - fields.first) % 0x10000 + 1
    data = content[Addresses.sizeof() :][:size]
    ok = None if len(data) == size else False
    return File(name, data, FileType.CODE, fields.first, fields.entry, ok=ok, machine=Machine.MSX, **more)


def from_file(file: File) -> bytes:
    size = len(file.data)
    first = max(min(_USUAL_ADDRESS, 0x10000 - size), 0) if file.load is None else file.load
    if not 0 < size <= 0x10000 - first:
        raise LossError(
            Text(
                "an MSX binary at {at:04X}h holds 1 to {most:,} bytes, not {size:,}",
                at=first,
                most=0x10000 - first,
                size=size,
            ),
            place=Place(file=file.name),
        )
    entry = first if file.exec is None else file.exec
    return bytes(Addresses.build({"first": first, "last": first + size - 1, "entry": entry})) + file.data
