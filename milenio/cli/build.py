"""`milenio build`."""

from pathlib import Path

from loaders.host import make_folder, printable, refuse_existing, write_bytes
from milenio.assets import ORIGINAL_LANGUAGE
from milenio.assets.sources import packaged
from milenio.cli.parser import Options
from milenio.release import RELEASES
from milenio.release.build import release_bytes


def build(options: Options) -> int:
    assets = packaged(options.lang or ORIGINAL_LANGUAGE)
    paths = {Path(options.folder, release.file_name): release for release in RELEASES.values()}
    for path in paths:
        refuse_existing(path, options.force)
    make_folder(options.folder)
    for path, release in paths.items():
        write_bytes(path, release_bytes(release, assets), options.force)
        print(printable(str(path)))
    return 0
