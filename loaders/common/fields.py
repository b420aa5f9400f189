"""Fields that the format declarations share."""

from typing import Any, BinaryIO

import numpy as np
from construct import Bytes, Computed, ConstructError, Container, ExprAdapter, Rebuild, Struct, len_, this

from loaders.errors import FormatError
from loaders.sentences import Text

Fields = Container
"""What a declaration parses to, and builds from."""


class _UpTo(Bytes):  # type: ignore[misc]
    """A field of bytes that gives what there is, if the file ends early."""

    def _parse(self, stream: BinaryIO, context: Any, path: str) -> bytes:
        return stream.read(self.length(context))


def sized(number: Any, *fields: Any) -> Any:
    """Return a struct of these fields, a length and that much data. `missing` counts the bytes past the file's end."""
    data = "length" / length_of(number, this.data), "data" / _UpTo(this.length)
    return Struct(*fields, *data, "missing" / Computed(lambda block: block.length - len(block.data)))


def length_of(number: Any, field: Any) -> Any:
    """Return a number that is read as it stands, and written as the length of another field."""
    return Rebuild(number, len_(field))


def words(count: Any) -> Any:
    """Return a field of 16-bit numbers as a NumPy array. An `Array` of them would be parsed one at a time."""
    return ExprAdapter(
        Bytes(count * 2),
        lambda raw, _: np.frombuffer(raw, "<u2"),
        lambda values, _: np.asarray(values, "<u2").tobytes(),
    )


def cause_of(error: ConstructError | FormatError) -> str:
    """Return the words for why a block cannot be parsed."""
    return error.text if isinstance(error, FormatError) else Text("its fields do not fit in it")
