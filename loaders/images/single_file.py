"""A file that is in no image, such as a program or a screen that was taken out of one."""

from collections.abc import Sequence

from loaders.common.file import File, Machine
from loaders.common.report import Report
from loaders.images.image import BlockInfo, Image


class SingleFile(Image):
    """One of a machine's files, with any that belong to it, in the form of an image so that it is shown like one."""

    def __init__(self, name: str, files: Sequence[File]) -> None:
        super().__init__(name, "file", Report())
        self._files = files

    @property
    def machine(self) -> Machine | None:
        return self._files[0].machine

    @property
    def files(self) -> Sequence[File]:
        return self._files

    @property
    def blocks(self) -> Sequence[BlockInfo]:
        return []

    @property
    def seconds(self) -> None:
        return None

    @property
    def notes(self) -> Sequence[str]:
        return []
