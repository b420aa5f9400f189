"""The cassette deck or the disk drive, drawn beside the picture."""

import math
from collections.abc import Mapping

import pygame
from pygame import Rect, draw

from loaders import Machine
from milenio.assets.model import Assets
from milenio.boot.deck import BUTTONS, KNOB_STEPS, Deck
from milenio.boot.drive import Drive
from milenio.frontends.label import Label, label_of
from milenio.frontends.lettering import WIDTH, write
from milenio.frontends.packaging import inlay
from milenio.keys import Key
from milenio.machines.sound import RATE
from milenio.scenes.canvas import wrap

SIZE = 128, 240
_CASE, _EDGE, _DARK, _METAL = (58, 58, 64), (92, 92, 100), (14, 14, 16), (190, 190, 184)
_PAPER, _RED, _TAPE, _LIT, _TEXT = (238, 230, 204), (214, 56, 44), (96, 58, 34), (255, 214, 64), (200, 200, 200)
_MIDDLE = SIZE[0] // 2
_KEYS = {
    key: Rect(8 + 29 * place, 157, 26, 18) for place, key in enumerate((Key.REWIND, Key.PLAY, Key.FORWARD, Key.STOP))
}
_KNOBS = (("volume", 36, Key.VOLUME_DOWN, Key.VOLUME_UP), ("tone", 92, Key.TONE_DOWN, Key.TONE_UP))
_KNOB_ROW = 200
_FINISH = Rect(8, 222, 112, 13)
_BLUE_SHELL, _BLACK_SHELL, _UNLIT = (40, 64, 148), (26, 26, 30), (70, 24, 22)
_REDRAW_SAMPLES = 2000
"""The reels are drawn 22 times a second of tape, which looks smooth."""
_ARROWS = {Key.REWIND: ((0, -7), (7, -7)), Key.PLAY: ((-4, 10),), Key.FORWARD: ((-7, 7), (0, 7))}
"""Each triangle's base and reach."""


def key_at(x: int, y: int) -> Key | None:
    """Return the key that a click on the deck stands for. A knob's left half turns it down, and its right half up."""
    if _FINISH.collidepoint(x, y):
        return Key.FINISH
    for _, middle, down, up in _KNOBS:
        if abs(x - middle) < 26 and abs(y - _KNOB_ROW) < 14:
            return down if x < middle else up
    return next((key for key, place in _KEYS.items() if place.collidepoint(x, y)), None)


def area_of(key: Key) -> Rect:
    """Return the outline of one of the keys that `key_at` gives."""
    for _, middle, down, up in _KNOBS:
        if key in (down, up):
            return Rect(middle - 26 * (key is down), _KNOB_ROW - 13, 26, 26)
    return _KEYS.get(key, _FINISH).inflate(4, 4)


def appearance(device: object) -> object:
    """Return a value that changes whenever the panel must be drawn again."""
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


def _case(label: Label) -> pygame.Surface:
    panel = pygame.Surface(SIZE)
    panel.fill(_DARK)
    panel.blit(inlay(label), (3, 2))
    draw.rect(panel, _CASE, (2, 61, 124, 177), border_radius=6)
    draw.rect(panel, _EDGE, (2, 61, 124, 177), 1, border_radius=6)
    return panel


def _cassette(panel: pygame.Surface, deck: Deck, label: Label, assets: Assets) -> None:
    draw.rect(panel, _DARK, (7, 64, 114, 69), border_radius=3)
    draw.rect(panel, (36, 36, 40), (9, 66, 110, 65), border_radius=4)
    draw.rect(panel, _PAPER, (12, 69, 104, 50), border_radius=2)
    draw.rect(panel, label.band, (12, 82, 104, 26))
    write(panel, _MIDDLE, 72, label.title[:17], label.colour)
    write(panel, 19, 91, "A", _PAPER)
    write(panel, _MIDDLE, 110, assets.text("window.blurb") if label.is_ours else "", _DARK)
    draw.rect(panel, _DARK, (26, 84, 76, 22), border_radius=11)
    draw.polygon(panel, _CASE, [(34, 130), (38, 122), (90, 122), (94, 130)])
    for x in (44, 54, 74, 84):
        draw.circle(panel, _DARK, (x, 127), 2)
    played = deck.position / max(deck.length, 1)
    for x, share in ((39, 1 - played), (89, played)):
        radius = math.sqrt(121 + 400 * share)  # It is the area that is in proportion to the tape.
        panel.set_clip((50, 87, 28, 16))
        draw.circle(panel, _TAPE, (x, 95), radius + 2)
        panel.set_clip(None)
        draw.circle(panel, _PAPER, (x, 95), 8)
        draw.circle(panel, _DARK, (x, 95), 6)
        for spoke in range(3):
            angle = spoke * math.tau / 3 - deck.position / RATE * (2.4 if x > _MIDDLE else 1.9)
            draw.line(panel, _PAPER, (x, 95), (x + 6 * math.cos(angle), 95 + 6 * math.sin(angle)), 2)


def _button(panel: pygame.Surface, key: Key, down: bool, label: object) -> None:
    place = _KEYS[key].move(0, 2 * down)
    draw.rect(panel, _DARK, _KEYS[key].inflate(2, 2).move(0, 1), border_radius=2)
    draw.rect(panel, _LIT if down else _METAL, (*place.topleft, 26, 16), border_radius=2)
    x, y = place.centerx, place.top + 8
    for base, reach in _ARROWS.get(key, ()):
        draw.polygon(panel, _DARK, [(x + base, y - 5), (x + base, y + 5), (x + base + reach, y)])
    if key is Key.STOP:
        draw.rect(panel, _DARK, (x - 5, y - 5, 10, 10))
    write(panel, x, 178, str(label)[:4], _TEXT)


def _knob(panel: pygame.Surface, x: int, name: str, setting: int) -> None:
    angles = (math.radians(135 + 270 * step / KNOB_STEPS) for step in range(KNOB_STEPS + 1))
    rays = [pygame.Vector2(math.cos(angle), math.sin(angle)) for angle in angles]
    for ray in rays:
        panel.set_at(ray * 11 + (x, _KNOB_ROW), _TEXT)
    draw.circle(panel, _DARK, (x, _KNOB_ROW + 1), 9)
    draw.circle(panel, _METAL, (x, _KNOB_ROW), 8)
    draw.line(panel, _RED, (x, _KNOB_ROW), rays[setting] * 7 + (x, _KNOB_ROW), 2)
    write(panel, x, _KNOB_ROW - 4, "-     +", _TEXT)
    write(panel, x, 212, f"{name} {setting}", _PAPER)


def _deck(deck: Deck, assets: Assets, labels: Mapping[str, object]) -> pygame.Surface:
    panel = _case(label := label_of(deck.tape))
    _cassette(panel, deck, label, assets)
    draw.rect(panel, _DARK, (8, 138, 26, 14))
    write(panel, 22, 141, f"{deck.position // RATE // 2 % 1000:03}", _PAPER)
    draw.circle(panel, _RED if deck.moving else _UNLIT, (40, 145), 2)
    minutes, seconds = divmod(-(-(deck.length - deck.position) // RATE), 60)
    write(panel, 85, 136 if deck.block else 141, assets.text("window.time_left", time=f"{minutes}:{seconds:02}"), _TEXT)
    if deck.block:
        write(panel, 85, 146, assets.text("window.block", block=deck.block), _LIT)
    for key in BUTTONS:
        _button(panel, key, deck.button is key and key is not Key.STOP, labels[key])
    for name, x, _, _ in _KNOBS:
        _knob(panel, x, assets.text(f"window.{name}"), getattr(deck, name))
    return panel


def _sticker(panel: pygame.Surface, place: Rect, label: Label) -> None:
    letters = place.width // WIDTH
    draw.rect(panel, _PAPER, place)
    draw.rect(panel, label.band, (place.left, place.bottom - 11, place.width, 11))
    write(panel, place.centerx, place.bottom - 9, label.machine, _PAPER)
    lines = wrap(label.title.replace(" ", "") if label.is_ours else label.title, letters)[:2]
    for row, line in enumerate(lines):
        write(panel, place.centerx, place.top + 16 - 5 * len(lines) + 10 * row, line, label.colour)


def _three_and_a_half_inch(panel: pygame.Surface, label: Label) -> None:
    """The MSX's: square, with its shutter outside."""
    draw.polygon(panel, _BLUE_SHELL, [(17, 68), (103, 68), (111, 76), (111, 166), (17, 166)])
    draw.rect(panel, _METAL, (38, 68, 52, 33))
    draw.rect(panel, _BLUE_SHELL, (72, 73, 10, 23))
    draw.rect(panel, _DARK, (20, 156, 4, 5))
    _sticker(panel, Rect(27, 120, 78, 42), label)


def _three_inch(panel: pygame.Surface, label: Label) -> None:
    """Amstrad's: longer than wide, with its shutter inside, a hub that shows, and a side A."""
    draw.rect(panel, _BLACK_SHELL, (23, 65, 82, 103), border_radius=2)
    draw.rect(panel, _EDGE, (23, 65, 82, 103), 1, border_radius=2)
    draw.rect(panel, _CASE, (62, 65, 5, 4))
    draw.rect(panel, _METAL, (59, 72, 11, 22), border_radius=5)
    draw.circle(panel, _PAPER, (_MIDDLE, 108), 10)
    draw.circle(panel, _DARK, (_MIDDLE, 108), 4)
    for x, y, colour in ((30, 72, _RED), (98, 72, _RED), (34, 90, _CASE), (94, 90, _CASE), (_MIDDLE + 16, 108, _METAL)):
        draw.circle(panel, colour, (x, y), 2)
    write(panel, 33, 112, "A", _PAPER)
    _sticker(panel, Rect(26, 124, 76, 41), label)


def _drive(drive: Drive) -> pygame.Surface:
    panel, is_msx = _case(label := label_of(drive.disk)), drive.disk.machine is Machine.MSX
    (_three_and_a_half_inch if is_msx else _three_inch)(panel, label)
    draw.rect(panel, _DARK, (8, 174, 112, 42), border_radius=3)
    slot = Rect(0, 181, 100 if is_msx else 88, 10)
    slot.centerx = _MIDDLE
    draw.rect(panel, _EDGE, slot, 1)
    draw.rect(panel, _BLUE_SHELL if is_msx else _PAPER, slot.inflate(-6, -6))
    draw.rect(panel, _METAL, (90, 199, 22, 10))
    draw.rect(panel, (255, 70, 50) if drive.busy else _UNLIT, (18, 201, 12, 5))
    write(panel, _MIDDLE - 4, 200, f"A: {drive.track:02}", _TEXT)
    return panel


def render(device: object, assets: Assets, labels: Mapping[str, object]) -> pygame.Surface:
    assert isinstance(device, Deck | Drive)
    panel = _deck(device, assets, labels) if isinstance(device, Deck) else _drive(device)
    draw.rect(panel, _LIT, _FINISH, border_radius=3)
    write(panel, _MIDDLE, _FINISH.top + 3, f"{assets.text('window.finish')} · {labels[Key.FINISH]}"[:18], _DARK)
    return panel
