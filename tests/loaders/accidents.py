"""Seeded recordings with one accident each, and what the reader makes of them. The scoreboard counts them."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

import loaders
from loaders import File, FileType
from tests.loaders import wear

ACCIDENTS = ("click", "heard twice", "lost", "gap", "gap at a start", "noise", "burst")
TYPES = {
    "msx": (FileType.CODE, FileType.BASIC, FileType.ASCII, FileType.BLOCK),
    "spectrum": (FileType.CODE, FileType.BASIC, FileType.NUMBERS, FileType.STRINGS, FileType.BLOCK),
    "cpc": (FileType.CODE, FileType.BASIC, FileType.ASCII, FileType.BLOCK),
}
BAUDS = {"msx": (1200, 2400), "spectrum": (None,), "cpc": (1000, 2000, 2000)}
_MSX_PILOT, _MSX_HEADER_PILOT = 4000, 2
"""Pulses before data, and seconds before a header. That is enough for the BIOS, and saves most of the time."""


class Outcome(NamedTuple):
    is_right: bool
    is_called_good: bool
    story: str
    has_header: bool


def _content(random, machine, type):
    size = random.randrange(40, 300)
    if type is FileType.ASCII:
        return bytes(random.choices(b"ETAOIN SHRDLU", k=size))
    if type is FileType.BASIC and machine == "msx":
        program = b""
        for number in range(1, size // 20):
            line = bytes([number, 0, 0x8F, *random.choices(b"ETAOIN ", k=random.randrange(5, 25)), 0])
            program += (0x8001 + len(program) + 2 + len(line)).to_bytes(2, "little") + line
        return program + bytes(2)
    run = bytes([random.choice((0, 0xFF))]) * random.choice((0, size // 4))
    return random.randbytes(size // 2) + run + random.randbytes(size // 2 - len(run))


def _tape(random, machine):
    type = random.choice(TYPES[machine])
    file = File("A", _content(random, machine, type), type, load=0x9000 if type is FileType.CODE else None)
    tape = loaders.pack_tape([file], machine, baud=random.choice(BAUDS[machine]))
    blocks = []
    for block in map(tape.block, tape.order):
        pulses = {"msx": _MSX_PILOT, "cpc": 4096}.get(machine, block.timing.pilot_pulses)
        if machine == "msx" and block.kind == "header":
            pulses = round(_MSX_HEADER_PILOT * loaders.CLOCK / block.timing.pilot / 2) * 2
        timing = replace(block.timing, pilot_pulses=pulses)
        blocks.append(loaders.Block.from_data(block.data, timing, pause=min(block.pause, 1)))
    return loaders.Tape.from_blocks(blocks, machine)


def _mildly_worn(wave, random):
    """A deck up to 4% off, wow to 1%, both filters, fades to 3 dB, hum, either polarity, and hiss 18 to 35 dB down."""
    speed, wow = 1 + random.uniform(-0.04, 0.04), random.uniform(0, 0.01)
    places = np.arange(0, len(wave) - 100, speed)
    turns = (places * (2 * np.pi / wear.RATE)).astype(np.float32)
    places = np.maximum(places + wow * wear.RATE / (4 * np.pi) * np.sin(2 * turns), 0)
    wave = np.interp(places, np.arange(len(wave)), wave)
    wave = wear.band(wave, random.uniform(20, 200), random.uniform(5000, 10_000))
    wave *= (1 - random.uniform(0, 0.15) * (1 + np.sin(3 * turns))) * random.choice((-1, 1))
    hiss = np.random.default_rng(random.randrange(1 << 30)).standard_normal(len(wave), np.float32)
    return wave + 0.02 * np.sin(50 * turns) + 0.5 * 10 ** (-random.uniform(18, 35) / 20) * hiss


def _struck(wave, tape, accident, random):
    def between(low, high):
        return low * (high / low) ** random.random()

    record = random.choice([*tape.records, tape.records[-1]])
    start, end = (0.5 + time / loaders.CLOCK for time in (record.data_start, record.end))
    at = random.uniform(start, end)
    if accident == "click":
        return wear.click(wave, at, between(1, 6) * random.choice((-1, 1)), between(1e-4, 2e-3), between(300, 5000))
    if accident in ("heard twice", "lost"):
        return wear.splice(wave, at, between(0.0005, 0.2) * (-1 if accident == "lost" else 1))
    if accident == "gap":
        return wear.drop_out(wave, at, between(0.001, 1.5), 0)
    if accident == "gap at a start":
        seconds = between(0.01, 1.5)
        return wear.drop_out(wave, max(start - seconds * random.uniform(0, 1.3), 0.6), seconds, 0)
    if accident == "burst":
        start = random.uniform(0, end)
        return wear.burst(wave, start, between(0.3, 10), random.uniform(-18, 0), random.randrange(1 << 30))
    return wear.noise(wave, random.uniform(-2, 8), random.randrange(1 << 30)) if accident == "noise" else wave


def recording(machine, seed, accident):
    """A short tape, and its samples with mild wear and this accident, or with none."""
    random = Random(f"{machine} {seed}")
    tape = _tape(random, machine)
    return tape, _mildly_worn(_struck(wear.samples_of(tape), tape, accident, random), random) / 4


def outcome(machine, seed, accident):
    """Right means that each file has its name, type, addresses and bytes, also in the TZX that is written."""
    tape, wave = recording(machine, seed, accident)
    image = loaders.read(wear.as_file(wave))
    tapes = tape, image, loaders.read(loaders.to_bytes(image, "tzx"))
    files = [[(file.name, file.type, file.load, file.exec, file.data) for file in item.files] for item in tapes]
    sizes = [[(str(file.type), len(file.data)) for file in item.files] for item in tapes]
    story = f"{machine} {seed}, {accident or 'mild wear'}: {sizes[0]} gave {sizes[1]}, written as {sizes[2]}"
    has_header = tape.files[0].type is not FileType.BLOCK
    return Outcome(files[0] == files[1] == files[2], not image.faults, f"{story} {list(image.faults)}", has_header)
