"""What the Z80 game's interrupt puts in the sound chip, beside what the window plays."""

import pytest

from milenio.assets.model import NOISE
from milenio.assets.sources import packaged
from milenio.machines.sound import music_ticks
from tests.native.simulator import RESTART
from tests.native.test_computer import typed

TUNES = packaged("es").tunes
H_TIMI, REGION, RETURN = 0xFD9F, 0x002B, 0xC9
pytestmark = pytest.mark.parametrize("machine", ["msx", "cpc"])


def in_play(machine):
    z80 = typed(machine, " 2a\r1b\r2")
    z80.run_to("play")
    z80.run_to("key")
    if machine == "msx":  # At 50 Hz, and with nothing in the hook before the game.
        z80.memory[REGION] = 0x80
        z80.memory[z80.word(z80.word(H_TIMI + 1) + 7)] = RETURN
    call(z80, z80.symbols["sound"], list(TUNES).index("click"))
    return z80


def call(z80, address, a=0):
    """A routine, between two of the game's instructions."""
    cpu, names = z80.cpu, ("af", "bc", "de", "hl", "pc", "sp")
    before = [getattr(cpu, name) for name in names]
    cpu.sp -= 2
    cpu.set_memory_block(cpu.sp, b"\1\0")
    cpu.pc, cpu.a = address, a
    z80.run_to(1)
    for name, value in zip(names, before, strict=True):
        setattr(cpu, name, value)


def heard(z80):
    """After an interrupt, each channel's period and volume. The period of noise, and of silence, is 0."""
    call(z80, H_TIMI if z80.machine == "msx" else z80.each_frame)
    chip = z80.sound_chip
    assert all(chip[7] >> n & 9 in (1, 8) for n in range(3) if chip[8 + n])
    return [
        ((chip[2 * n] | chip[2 * n + 1] << 8) * bool(chip[8 + n] and not chip[7] >> n & 1), chip[8 + n])
        for n in range(3)
    ]


def as_heard(z80, ticks):
    return [(z80.computer.chip.period(note) if volume and note != NOISE else 0, volume) for note, volume in ticks]


def music(z80):
    """The window's, tick by tick and channel by channel."""
    voices = [as_heard(z80, music_ticks(steps, 1, n)) for n, steps in enumerate(TUNES["desktop.play"].voices)]
    return [list(tick[::-1]) for tick in zip(*voices, strict=True)]


def test_the_music_is_the_windows_to_its_end_and_round_again(machine):
    z80 = in_play(machine)
    expected = music(z80)
    assert len(expected) > 150 * 50
    heard(z80)  # A click has one channel for one tick.
    for tick, channels in enumerate(expected[1:] + expected[:200]):
        assert heard(z80) == channels, tick


@pytest.mark.parametrize("name", ["white", "missile", "winner"])
def test_an_effect_borrows_channels_and_the_music_keeps_time(machine, name):
    z80, tune = in_play(machine), TUNES[name]
    expected = music(z80)[:400]
    call(z80, z80.symbols["sound"], list(TUNES).index(name))
    for voice, steps in enumerate(tune.voices):
        for tick, channel in enumerate(as_heard(z80, z80.computer.chip.ticks(steps, tune.ticks, voice))):
            expected[tick][voice] = channel
    assert [heard(z80) for _ in expected] == expected


def test_m_silences_the_music_and_brings_it_back_where_it_was(machine):
    z80 = in_play(machine)
    for _ in range(30):
        heard(z80)
    for expected in [[(0, 0)] * 3] * 20, music(z80)[30:50]:
        z80.press("m")
        for _ in range(3):
            z80.run_to("machine_key")
        assert [heard(z80) for _ in expected] == expected


def test_a_restart_takes_the_sound_out_of_the_interrupt_before_it_clears_the_variables(machine):
    z80 = in_play(machine)
    z80.press(RESTART)
    z80.run_to("restart")
    assert z80.memory[H_TIMI] == RETURN if machine == "msx" else z80.each_frame is None
