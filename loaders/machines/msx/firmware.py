"""Everything in this folder, as the rest of the library sees it."""

from loaders.common.file import Machine
from loaders.machines.firmware import Firmware
from loaders.machines.msx import charset, disk, loader, screen_search, tape, video, video2
from loaders.machines.msx.video import MsxScreen

FIRMWARE = Firmware(
    machine=Machine.MSX,
    scheme=tape.SCHEME,
    bauds=tape.BAUDS,
    shows_itself=MsxScreen.shows_itself,
    lead_in=0,
    identifies=tape.identifies,
    is_standard=lambda _: True,
    could_have_saved=tape.could_have_saved,
    pilot_time=tape.pilot_time,
    has_own_timing=tape.has_stop_bits,
    tape_files=tape.files,
    tape_blocks=tape.blocks,
    tape_name=tape.tape_name,
    record_block=tape.record_block,
    renamed=tape.renamed,
    file_systems=("fat12",),
    from_disk=disk.from_disk,
    to_disk=disk.to_disk,
    bare_program=disk.bare_program,
    decode=charset.decode,
    loading=loader.LOADING,
    screen=video.MsxScreen,
    disk_padding=0,
    loads_only_from_disk=disk.is_for_video_memory,
    later_screen=video2.Msx2Screen,
    with_palette=video2.with_palette,
    hidden_screen=screen_search.hidden_screen,
)
