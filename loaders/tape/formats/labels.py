"""What an archive says of a tape, such as its title: in TZX's archive block, and in PZX's header."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from construct import ConstructError

from loaders.errors import LossError, OptionError
from loaders.tape.formats import pzx
from loaders.tape.formats.tzx import blocks as kinds
from loaders.tape.formats.tzx import reader
from loaders.tape.model import Block, BlockList

Labels = Mapping[str, str]
"""Texts by their topic, as `kinds.TOPICS` spells it."""
_LONGEST = 255
"""A text in an archive block has at most this many bytes."""
_MOST_ENTRIES = 250
"""This many of the longest texts fit in one archive block."""
_LOADER, _COMMENT = 7, 0xFF
"""These are the archive block's IDs for the protection scheme or loader, and for a comment."""


def _label_tzx(content: bytes, labels: Labels) -> bytes:
    """Return the TZX with these labels in its first archive block. A new one goes first, where it shifts no jump."""
    numbers, new = {str(name): number for number, name in kinds.TOPICS.items()}, {}
    for topic, text in labels.items():
        if len(text) > _LONGEST or max(map(ord, text)) > 0xFF:
            raise OptionError(f"the {topic.lower()} in a TZX is at most {_LONGEST} letters of Latin-1; PZX takes any")
        new[numbers[topic]] = text.encode("latin-1")
    start = end = reader.Header.sizeof()
    entries = []
    if old := next((block for block in reader.read(content).blocks if block.kind == kinds.ARCHIVE.name), None):
        assert old.offset is not None and isinstance(old.stored, reader.StoredBlock)
        start, end = old.offset, old.offset + len(old.stored.raw)
        try:
            entries = [(entry.topic, entry.text) for entry in kinds.ArchiveEntries.parse(old.stored.raw[3:])]
        except ConstructError as error:
            raise LossError(
                f"the archive block at offset {start} is garbled: leave it out to label the tape"
            ) from error
    entries = sorted([*new.items(), *(entry for entry in entries if entry[0] not in new)], key=lambda entry: entry[0])
    try:
        body = kinds.ArchiveEntries.build([{"topic": topic, "text": text} for topic, text in entries])
        return content[:start] + kinds.ARCHIVE.build(data=body) + content[end:]
    except ConstructError as error:
        raise LossError(f"the archive block at offset {start} is full") from error


def _label_pzx(content: bytes, labels: Labels) -> bytes:
    header = pzx.Chunk.parse(content)
    title, *words = header.data[2:].decode().removesuffix("\0").split("\0")
    kept = [pair for pair in [("Title", title), *zip(words[::2], words[1::2], strict=True)] if pair[0] not in labels]
    body = pzx.header([*labels.items(), *kept])
    return bytes(pzx.Chunk.build({"tag": pzx.SIGNATURE, "data": body})) + content[8 + header.length :]


def archived(block_list: BlockList) -> BlockList:
    """Return the tape with any PZX header as an archive block, which is where a TZX has those texts."""
    numbers = {str(name): number for number, name in kinds.TOPICS.items()} | {
        "Protection": _LOADER,
        "Comment": _COMMENT,
    }

    def converted(block: Block) -> Block:
        if block.kind != "header" or block.segments or not block.note:
            return block
        entries = []
        for line in block.note.splitlines()[:_MOST_ENTRIES]:
            key, _, text = line.partition(": ")
            raw = (text if key in numbers else line).encode("latin-1", "replace")[:_LONGEST]
            entries.append({"topic": numbers.get(key, _COMMENT), "text": raw})
        stored = reader.StoredBlock(kinds.ARCHIVE.build(data=kinds.ArchiveEntries.build(entries)))
        return replace(block, stored=stored)

    return replace(block_list, blocks=list(map(converted, block_list.blocks)))


LABELLERS: Mapping[str, Callable[[bytes, Labels], bytes]] = {"tzx": _label_tzx, "pzx": _label_pzx}
"""For each format, a function that returns a newly written file with these labels in place of any that it had."""
