"""The cassette deck or the disk drive, drawn beside the picture."""

import math
from collections.abc import Mapping
from pathlib import PurePath

import pygame
from pygame import Rect, draw

from milenio.assets.model import Assets
from milenio.boot.deck import BUTTONS, KNOB_STEPS, Deck
from milenio.boot.drive import Drive
from milenio.frontends.lettering import write
from milenio.keys import Key
from milenio.machines.sound import RATE

SIZE = 128, 240
_CASE, _EDGE, _DARK, _METAL = (58, 58, 64), (92, 92, 100), (14, 14, 16), (190, 190, 184)
_PAPER, _RED, _TAPE, _LIT, _TEXT = (238, 230, 204), (214, 56, 44), (96, 58, 34), (255, 214, 64), (200, 200, 200)
_MIDDLE = SIZE[0] // 2
_KEYS = {
    key: Rect(8 + 29 * place, 134, 26, 26) for place, key in enumerate((Key.REWIND, Key.PLAY, Key.FORWARD, Key.STOP))
}
_KNOBS = (("volume", 36, Key.VOLUME_DOWN, Key.VOLUME_UP), ("tone", 92, Key.TONE_DOWN, Key.TONE_UP))
_KNOB_ROW = 194
_REDRAW_SAMPLES = 2000
"""The reels are drawn 22 times a second of tape, which looks smooth."""
_ARROWS = {Key.REWIND: ((0, -7), (7, -7)), Key.PLAY: ((-4, 10),), Key.FORWARD: ((-7, 7), (0, 7))}
"""Each triangle's base and reach."""


def key_at(x: int, y: int) -> Key | None:
    """The key that a click on the deck stands for. A knob's left half turns it down, and its right half up."""
    for _, middle, down, up in _KNOBS:
        if abs(x - middle) < 26 and abs(y - _KNOB_ROW) < 18:
            return down if x < middle else up
    return next((key for key, place in _KEYS.items() if place.collidepoint(x, y)), None)


def appearance(device: object) -> object:
    """A value that changes whenever the panel must be drawn again."""
    if isinstance(device, Deck):
        return (
            device,
            device.position // _REDRAW_SAMPLES,
            device.button,
            device.motor,
            device.volume,
            device.tone,
            device.block,
        )
    return (device, bool(device.busy), device.track) if isinstance(device, Drive) else None


def _case() -> pygame.Surface:
    panel = pygame.Surface(SIZE)
    panel.fill(_DARK)
    draw.rect(panel, _CASE, (2, 2, 124, 236), border_radius=6)
    draw.rect(panel, _EDGE, (2, 2, 124, 236), 1, border_radius=6)
    return panel


def _cassette(panel: pygame.Surface, deck: Deck) -> None:
    draw.rect(panel, _DARK, (7, 30, 114, 76), border_radius=3)
    draw.rect(panel, (36, 36, 40), (10, 33, 108, 70), border_radius=4)
    draw.rect(panel, _PAPER, (14, 37, 100, 50), border_radius=2)
    draw.rect(panel, _RED, (14, 52, 100, 4))
    write(panel, _MIDDLE, 41, deck.label[:16], _DARK)
    draw.rect(panel, _DARK, (26, 59, 76, 22), border_radius=11)
    draw.polygon(panel, _CASE, [(34, 102), (39, 91), (89, 91), (94, 102)])
    played = deck.position / max(deck.length, 1)
    for x, share in ((39, 1 - played), (89, played)):
        radius = math.sqrt(121 + 400 * share)  # It is the area that is in proportion to the tape.
        panel.set_clip((50, 62, 28, 16))
        draw.circle(panel, _TAPE, (x, 70), radius + 2)
        panel.set_clip(None)
        draw.circle(panel, _PAPER, (x, 70), 8)
        draw.circle(panel, _DARK, (x, 70), 6)
        for spoke in range(3):
            angle = spoke * math.tau / 3 - deck.position / RATE * (2.4 if x > _MIDDLE else 1.9)
            draw.line(panel, _PAPER, (x, 70), (x + 6 * math.cos(angle), 70 + 6 * math.sin(angle)), 2)


def _button(panel: pygame.Surface, key: Key, down: bool, label: object) -> None:
    place = _KEYS[key].move(0, 2 * down)
    draw.rect(panel, _DARK, _KEYS[key].inflate(2, 2).move(0, 1), border_radius=2)
    draw.rect(panel, _LIT if down else _METAL, (*place.topleft, 26, 24), border_radius=2)
    x, y = place.centerx, place.top + 12
    for base, reach in _ARROWS.get(key, ()):
        draw.polygon(panel, _DARK, [(x + base, y - 5), (x + base, y + 5), (x + base + reach, y)])
    if key is Key.STOP:
        draw.rect(panel, _DARK, (x - 5, y - 5, 10, 10))
    write(panel, x, 165, str(label)[:4], _TEXT)


def _deck(deck: Deck, assets: Assets, labels: Mapping[str, object]) -> pygame.Surface:
    panel = _case()
    for y in range(9, 26, 3):
        draw.line(panel, _DARK, (10, y), (117, y))
    _cassette(panel, deck)
    draw.rect(panel, _DARK, (8, 111, 26, 14))
    write(panel, 22, 115, f"{deck.position // RATE // 2 % 1000:03}", _PAPER)
    draw.circle(panel, _RED if deck.moving else (70, 24, 22), (40, 118), 2)
    minutes, seconds = divmod(-(-(deck.length - deck.position) // RATE), 60)
    write(panel, 85, 110 if deck.block else 115, assets.text("window.time_left", time=f"{minutes}:{seconds:02}"), _TEXT)
    if deck.block:
        write(panel, 85, 121, assets.text("window.block", block=deck.block), _LIT)
    for key in BUTTONS:
        _button(panel, key, deck.button is key and key is not Key.STOP, labels[key])
    for name, x, _, _ in _KNOBS:
        setting = getattr(deck, name)
        for step in range(KNOB_STEPS + 1):
            angle = math.radians(135 + 270 * step / KNOB_STEPS)
            ray = pygame.Vector2(math.cos(angle), math.sin(angle))
            panel.set_at(ray * 16 + (x, _KNOB_ROW), _TEXT)
            if step == setting:
                pointer = ray
        draw.circle(panel, _DARK, (x, _KNOB_ROW + 1), 13)
        draw.circle(panel, _METAL, (x, _KNOB_ROW), 12)
        draw.line(panel, _RED, (x, _KNOB_ROW), pointer * 11 + (x, _KNOB_ROW), 2)
        write(panel, x, 214, f"{assets.text(f'window.{name}')} {setting}", _PAPER)
        write(panel, x, 225, "-   +", _TEXT)
    return panel


def _drive(drive: Drive) -> pygame.Surface:
    panel = _case()
    draw.polygon(panel, (40, 64, 148), [(16, 24), (104, 24), (112, 32), (112, 126), (16, 126)])
    draw.rect(panel, _METAL, (38, 24, 52, 34))
    draw.rect(panel, (40, 64, 148), (72, 29, 10, 24))
    draw.rect(panel, _PAPER, (22, 68, 84, 58))
    draw.rect(panel, _RED, (22, 68, 84, 6))
    name = PurePath(drive.label).name
    for line in range(3):
        write(panel, _MIDDLE, 84 + 12 * line, name[13 * line :][:13], _DARK)
    draw.rect(panel, _DARK, (8, 150, 112, 56), border_radius=3)
    draw.rect(panel, _EDGE, (14, 162, 100, 10), 1)
    draw.rect(panel, (40, 64, 148), (17, 165, 94, 4))
    draw.rect(panel, _METAL, (90, 184, 22, 10))
    draw.rect(panel, (255, 70, 50) if drive.busy else (70, 24, 22), (18, 186, 12, 5))
    write(panel, _MIDDLE, 216, f"A: {drive.track:02}", _TEXT)
    return panel


def render(device: object, assets: Assets, labels: Mapping[str, object]) -> pygame.Surface:
    if isinstance(device, Deck):
        return _deck(device, assets, labels)
    assert isinstance(device, Drive)
    return _drive(device)
