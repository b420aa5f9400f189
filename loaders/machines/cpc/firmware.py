"""Everything in this folder, as the rest of the library sees it."""

from loaders.common.file import Machine
from loaders.machines.cpc import basic, charset, disk, tape, video
from loaders.machines.firmware import Firmware

FIRMWARE = Firmware(
    machine=Machine.CPC,
    title="Amstrad CPC",
    bauds=tape.BAUDS,
    reader=tape.CpcReader,
    hearing=tape.HEARING,
    check=tape.check,
    mend=tape.mend,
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
