"""Fields that the format declarations share."""

from typing import Any, BinaryIO

import numpy as np
from construct import Bytes, Computed, Container, ExprAdapter, Rebuild, Struct, len_, this

Fields = Container
"""What a declaration parses to, and builds from."""


class _UpTo(Bytes):  # type: ignore[misc]
    """Like `Bytes`, but a file that ends early gives what there is."""

    def _parse(self, stream: BinaryIO, context: Any, path: str) -> bytes:
        return stream.read(self.length(context))


def sized(number: Any, *fields: Any) -> Any:
    """Fields, then a length and that much data. If the file ends first, `missing` says by how many bytes."""
    data = "length" / length_of(number, this.data), "data" / _UpTo(this.length)
    return Struct(*fields, *data, "missing" / Computed(lambda block: block.length - len(block.data)))


def length_of(number: Any, field: Any) -> Any:
    """Return a number that is read as it stands, and written as the length of another field."""
    return Rebuild(number, len_(field))


def words(count: Any) -> Any:
    """16-bit numbers as a NumPy array: an `Array` of them would be parsed one at a time."""
    return ExprAdapter(
        Bytes(count * 2),
        lambda raw, _: np.frombuffer(raw, "<u2"),
        lambda values, _: np.asarray(values, "<u2").tobytes(),
    )
