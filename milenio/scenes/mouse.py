"""The mouse. A click stands for a key, so scenes that the Z80 game shares need not know of it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from milenio.keys import Key
from milenio.scenes.canvas import Canvas
from milenio.script import Button

Spot = tuple[int, int]
"""A column and a row of the grid."""


class Target(NamedTuple):
    key: str
    spots: Collection[Spot]
    light: Callable[[bool], object]
    """This draws it as the mouse comes (True) and goes."""
    words: str
    """What its button says. If this is empty it has no button."""
    is_pinned: bool = False
    """Whether its button leads on from the screen, and so is always in view."""


def box_round(spots: Iterable[Spot]) -> set[Spot]:
    """Return the smallest rectangle that holds these cells."""
    held = list(spots)
    if not held:
        return set()
    columns, rows = zip(*held, strict=True)
    return {(x, y) for x in range(min(columns), max(columns) + 1) for y in range(min(rows), max(rows) + 1)}


class Mouse:
    """What can be clicked during one wait. With nothing on offer, a click anywhere is ENTER."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.targets: Sequence[Target] = ()
        self._place: tuple[int, int] | None = None
        self._lit: Target | None = None

    def _target_at(self, place: tuple[int, int] | None) -> Target | None:
        spot = self.canvas.cell_at(*place) if place and self.targets else None
        return next((target for target in self.targets if spot in target.spots), None)

    def _light(self, target: Target | None) -> None:
        if target is not self._lit:
            if self._lit:
                self._lit.light(False)
            if target:
                target.light(True)
            self._lit = target

    def offer(self, targets: Sequence[Target]) -> None:
        self.targets = targets
        self._light(self._target_at(self._place))

    def key_at(self, x: int, y: int) -> str | None:
        target = self._target_at((x, y))
        return target.key if target else None if self.targets else Key.ENTER

    def hover(self, place: tuple[int, int] | None) -> None:
        self._place = place
        self._light(self._target_at(place))
        self.canvas.flush()

    def buttons(self) -> list[Button]:
        return [Button(target.key, target.words, target.is_pinned) for target in self.targets if target.words]
