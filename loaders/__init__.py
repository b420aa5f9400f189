"""Tapes and disks of the MSX, the ZX Spectrum and the Amstrad CPC, to and from audio.

The names in `__all__`, and those of `loaders.host`, are the library's whole public surface. docs/library.md shows them
in use. Every other submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from loaders.common.file import File, FileType, Machine
from loaders.errors import (
    DeviceError,
    ExistsError,
    FormatError,
    LimitError,
    LoaderError,
    LossError,
    OptionError,
    StorageError,
)

if TYPE_CHECKING:
    from loaders.audio.demodulate.edge_detector import EdgeDetector
    from loaders.audio.demodulate.schmitt import schmitt_trigger
    from loaders.audio.render.pcm import Audio
    from loaders.audio.soundcard import Capture, Playback, SoundCard, open_capture, open_playback, sound_cards
    from loaders.changing.files import add_files, open_to_change, remove_files, rename_file
    from loaders.collection.listing import Entry, catalog
    from loaders.collection.walking import Found, walk
    from loaders.collection.workers import in_parallel
    from loaders.common.compression import compress, decompress
    from loaders.common.picture import Picture
    from loaders.common.report import clock_time
    from loaders.contents import file_bytes, find_screen, read_file, screen
    from loaders.disk.layouts import DISK_LAYOUTS
    from loaders.disk.model import Sector
    from loaders.editing import as_disk, as_tape, join, pack_disk, pack_tape, pick
    from loaders.images.disk import Disk
    from loaders.images.image import BlockInfo, Image
    from loaders.images.loading_schemes import loading_schemes
    from loaders.images.recording import transcribe
    from loaders.images.tape import Tape
    from loaders.limits import LONGEST_TAPE
    from loaders.machines.cpc.video import CpcScreen
    from loaders.machines.decoding import Decoder, files_in
    from loaders.machines.msx.video import MsxScreen
    from loaders.machines.msx.video2 import Msx2Screen
    from loaders.machines.programs import listing, tokenise
    from loaders.machines.screen import Screen
    from loaders.machines.spectrum.video import SpectrumScreen
    from loaders.making.loader import load_command, with_loader
    from loaders.making.pictures import to_screen
    from loaders.making.text import text_file
    from loaders.plotting.tape import plot
    from loaders.reading import read, read_best
    from loaders.tape.model import Block
    from loaders.tape.record import Header, Record
    from loaders.tape.signal import CLOCK
    from loaders.tape.timing import Timing
    from loaders.writing import FORMATS, format_of, render, to_bytes, write
else:
    # The same imports, made on first use, so that a program does not wait for parsers that it never calls.
    _LAZY = {
        "audio.demodulate.edge_detector": "EdgeDetector",
        "audio.demodulate.schmitt": "schmitt_trigger",
        "audio.render.pcm": "Audio",
        "audio.soundcard": "Capture Playback SoundCard open_capture open_playback sound_cards",
        "changing.files": "add_files open_to_change remove_files rename_file",
        "collection.listing": "Entry catalog",
        "collection.walking": "Found walk",
        "collection.workers": "in_parallel",
        "common.compression": "compress decompress",
        "common.picture": "Picture",
        "common.report": "clock_time",
        "contents": "file_bytes find_screen read_file screen",
        "disk.layouts": "DISK_LAYOUTS",
        "disk.model": "Sector",
        "editing": "as_disk as_tape join pack_disk pack_tape pick",
        "images.disk": "Disk",
        "images.image": "BlockInfo Image",
        "images.loading_schemes": "loading_schemes",
        "images.recording": "transcribe",
        "images.tape": "Tape",
        "limits": "LONGEST_TAPE",
        "machines.cpc.video": "CpcScreen",
        "machines.decoding": "Decoder files_in",
        "machines.msx.video": "MsxScreen",
        "machines.programs": "listing tokenise",
        "machines.msx.video2": "Msx2Screen",
        "machines.screen": "Screen",
        "machines.spectrum.video": "SpectrumScreen",
        "making.loader": "load_command with_loader",
        "making.pictures": "to_screen",
        "making.text": "text_file",
        "plotting.tape": "plot",
        "reading": "read read_best",
        "tape.model": "Block",
        "tape.record": "Header Record",
        "tape.signal": "CLOCK",
        "tape.timing": "Timing",
        "writing": "FORMATS format_of render to_bytes write",
    }
    _HOMES = {name: module for module, names in _LAZY.items() for name in names.split()}

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'loaders' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"loaders.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__():
        return __all__


__all__ = [
    "CLOCK",
    "DISK_LAYOUTS",
    "FORMATS",
    "LONGEST_TAPE",
    "Audio",
    "Block",
    "BlockInfo",
    "Capture",
    "CpcScreen",
    "Decoder",
    "DeviceError",
    "Disk",
    "EdgeDetector",
    "Entry",
    "ExistsError",
    "File",
    "FileType",
    "FormatError",
    "Found",
    "Header",
    "Image",
    "LimitError",
    "LoaderError",
    "LossError",
    "Machine",
    "Msx2Screen",
    "MsxScreen",
    "OptionError",
    "Picture",
    "Playback",
    "Record",
    "Screen",
    "Sector",
    "SoundCard",
    "SpectrumScreen",
    "StorageError",
    "Tape",
    "Timing",
    "add_files",
    "as_disk",
    "as_tape",
    "catalog",
    "clock_time",
    "compress",
    "decompress",
    "file_bytes",
    "files_in",
    "find_screen",
    "format_of",
    "in_parallel",
    "join",
    "listing",
    "load_command",
    "loading_schemes",
    "open_capture",
    "open_playback",
    "open_to_change",
    "pack_disk",
    "pack_tape",
    "pick",
    "plot",
    "read",
    "read_best",
    "read_file",
    "remove_files",
    "rename_file",
    "render",
    "schmitt_trigger",
    "screen",
    "sound_cards",
    "text_file",
    "to_bytes",
    "to_screen",
    "tokenise",
    "transcribe",
    "walk",
    "with_loader",
    "write",
]
