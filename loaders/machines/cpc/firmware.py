"""Everything in this folder, as the rest of the library sees it."""

from loaders.common.file import Machine
from loaders.machines.cpc import charset, disk, loader, screen_search, tape, video
from loaders.machines.firmware import Firmware

FIRMWARE = Firmware(
    machine=Machine.CPC,
    scheme=tape.SCHEME,
    bauds=tape.BAUDS,
    lead_in=tape.LEAD_IN,
    identifies=tape.identifies,
    is_standard=lambda record: record.ok is not None,
    could_have_saved=tape.is_in_shape,
    pilot_time=tape.pilot_time,
    has_own_timing=tape.has_own_timing,
    tape_files=tape.files,
    tape_blocks=tape.blocks,
    tape_name=tape.tape_name,
    record_block=tape.record_block,
    renamed=tape.renamed,
    file_systems=("cpm",),
    from_disk=disk.from_disk,
    to_disk=disk.to_disk,
    bare_program=disk.bare_program,
    decode=charset.decode,
    loading=loader.LOADING,
    screen=video.CpcScreen,
    hidden_screen=screen_search.hidden_screen,
)
