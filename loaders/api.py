"""Where each public call lives."""

from loaders.audio.render.pcm import Audio as Audio
from loaders.contents import file_bytes as file_bytes
from loaders.contents import listing as listing
from loaders.contents import read_file as read_file
from loaders.contents import screen as screen
from loaders.editing import join as join
from loaders.editing import pack_disk as pack_disk
from loaders.editing import pack_tape as pack_tape
from loaders.editing import pick as pick
from loaders.images.recording import read_best as read_best
from loaders.images.tape import BlockInfo as BlockInfo
from loaders.images.tape import Image as Image
from loaders.reading import read as read
from loaders.writing import to_bytes as to_bytes
from loaders.writing import write as write
