"""Everything in this folder, as the rest of the library sees it."""

from loaders.common.file import Machine
from loaders.machines.firmware import Firmware
from loaders.machines.spectrum import charset, disk, loader, tape, video

FIRMWARE = Firmware(
    machine=Machine.SPECTRUM,
    scheme=tape.SCHEME,
    bauds=(),
    lead_in=0,
    identifies=tape.identifies,
    is_standard=lambda record: record.ok is not None,
    could_have_saved=tape.could_have_saved,
    pilot_time=tape.pilot_time,
    has_own_timing=tape.has_own_timing,
    tape_files=tape.files,
    tape_blocks=tape.blocks,
    tape_name=tape.tape_name,
    record_block=tape.record_block,
    renamed=tape.renamed,
    file_systems=("cpm", "trdos"),
    from_disk=disk.from_disk,
    to_disk=disk.to_disk,
    bare_program=disk.bare_program,
    decode=charset.decode,
    loading=loader.LOADING,
    screen=video.SpectrumScreen,
    vouches_for=lambda data: not tape.parity(data) and len(set(data)) > 2,
)
