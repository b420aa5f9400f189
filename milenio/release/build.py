"""Making the five releases. The same sources always give the same bytes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

import loaders
from loaders import File, Image, Machine
from milenio import native
from milenio.assets import FOLDER, ORIGINAL_LANGUAGE, made
from milenio.assets.model import Assets
from milenio.assets.sources import packaged
from milenio.errors import MilenioError
from milenio.release import RELEASES, Release, layout, pack
from milenio.release.recipes.table import recipe_of


def screen_pixels(machine: Machine, palette: Sequence[tuple[int, int, int]]) -> NDArray[np.uint8]:
    """Return the loading screen, as numbers in the machine's palette."""
    import PIL.Image  # The page has none, and needs none for releases that were made with the site.

    path = FOLDER / "screens" / f"{machine}.png"
    with PIL.Image.open(path) as source:
        codes = np.asarray(source.convert("RGB"), np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    numbers = {int.from_bytes(bytes(colour)): number for number, colour in enumerate(palette)}
    used, pixels = np.unique(codes, return_inverse=True)
    if strange := [f"#{code:06X}" for code in used.tolist() if code not in numbers]:
        raise MilenioError(f"{path}: the machine has no colour {strange[0]}")
    return np.array([numbers[code] for code in used.tolist()], np.uint8)[pixels].reshape(codes.shape)


@cache
def _picture(machine: Machine) -> File:
    recipe = recipe_of(machine)
    return recipe.picture(screen_pixels(machine, recipe.palette))


def release_files(release: Release, assets: Assets) -> list[File]:
    recipe = recipe_of(release.machine)
    picture, start = _picture(release.machine), recipe.game.load or 0
    body, room = layout.crunched(native.program(f"{release.machine}-game"), pack.encode(assets, release.machine))
    unpacker = replace(recipe.game, data=native.program(f"{release.machine}-unpack"))
    end = start + layout.sealed_size(unpacker.data, body)
    if (excess := max(end - recipe.top, start + room - recipe.variables)) > 0:
        raise MilenioError(f"{release.file_name}: the game is {excess} bytes too large for the machine's memory")
    loader = recipe.loader(release.on_disk, layout.Payload(picture, end))
    return [loader, picture, layout.sealed(loader, picture, unpacker, body)]


def release_bytes(release: Release, assets: Assets) -> bytes:
    files, machine = release_files(release, assets), release.machine
    if release.on_disk:
        return loaders.to_bytes(loaders.pack_disk(files, machine), release.format)
    return loaders.to_bytes(loaders.pack_tape(files, machine, baud=recipe_of(machine).baud), release.format)


def release_image(name: str, language: str | None = None) -> Image:
    """Return a release by name, built in memory and then opened as its file would be."""
    release, language = RELEASES[name], language or ORIGINAL_LANGUAGE
    content = made(f"{language}-{name}", lambda: release_bytes(release, packaged(language)))
    image = loaders.read(content, machine=release.machine)
    image.name = name
    return image
