"""Everything in this folder, as the rest of the library sees it."""

from loaders.common.file import Machine
from loaders.machines.firmware import Firmware
from loaders.machines.msx import basic, charset, disk, reader, tape, video

FIRMWARE = Firmware(
    machine=Machine.MSX,
    title="MSX",
    bauds=tape.BAUDS,
    reader=reader.MsxReader,
    hearing=tape.HEARING,
    check=tape.check,
    tape_files=tape.files,
    tape_blocks=tape.blocks,
    record_block=tape.record_block,
    from_disk=disk.from_disk,
    to_disk=disk.to_disk,
    make_disk=disk.make_disk,
    decode=charset.decode,
    listing=basic.lines,
    picture=video.picture,
)
