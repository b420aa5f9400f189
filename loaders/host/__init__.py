"""The computer that we run on: files that appear whole or not at all, and names that are safe to show and to use.

The names in `__all__` are public.
"""

from loaders.host.locking import locked
from loaders.host.names import host_name
from loaders.host.stderr import muted_stderr
from loaders.host.storage import (
    holder_of,
    is_link,
    make_folder,
    move_file,
    new_file,
    refuse_existing,
    storage_errors,
    write_bytes,
)
from loaders.sentences import printable

__all__ = [
    "holder_of",
    "host_name",
    "is_link",
    "locked",
    "make_folder",
    "move_file",
    "muted_stderr",
    "new_file",
    "printable",
    "refuse_existing",
    "storage_errors",
    "write_bytes",
]
