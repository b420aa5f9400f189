"""Between formats: nothing is lost, or nothing is written."""

from itertools import product

import numpy as np
import pytest

import loaders
from loaders import File, FileType, LossError, OptionError
from tests.loaders import build as b
from tests.loaders.test_tzx import PLAYED
from tests.tools import noise

FILES = [File("ONE", noise(700), load=0x9000), File("TWO", noise(2500, 1), load=0x9800)]
FORMATS = {"spectrum": ["tap"], "msx": ["cas"], "cpc": []}
ROUTES = [
    (machine, *route)
    for machine, own in FORMATS.items()
    for route in product([*own, "tzx", "pzx", "csw", "dsk"], repeat=2)
]


def through(image, *formats, **options):
    for format in formats:
        image = loaders.read(loaders.to_bytes(image, format, **options))
    return image


def edges(image):
    return np.cumsum(image.pulses())


@pytest.mark.parametrize(("machine", "first", "second"), ROUTES)
def test_files_survive_any_route(machine, first, second):
    image = through(loaders.pack_tape(FILES, machine), first, second)
    assert [(file.name, file.data, file.load) for file in image.files] == [(f.name, f.data, f.load) for f in FILES]
    assert (image.machine, image.faults) == (machine, [])


def test_any_signal_survives_pzx_exactly_and_csw_to_half_a_sample():
    image = loaders.read(b.tzx(*PLAYED.values(), b.pause(70), b.kansas(b"abc"), b.tone(99, 1), b.pause(0)))
    assert (
        edges(through(image, "pzx")).tolist()
        == edges(through(image, "pzx", "tzx", "pzx")).tolist()
        == edges(image).tolist()
    )
    sampled = loaders.read(loaders.to_bytes(image, "csw"), keep_pulses=True)
    assert abs(edges(sampled) - edges(image)).max() < 55  # Half of 79.4, and the direct block's own.


def test_a_csw_keeps_its_samples_through_tzx():
    image = loaders.read(b.csw1(bytes(range(3, 200)) + b"\0\xff\xff\0\0\5", high=1), keep_pulses=True)
    kept = loaders.read(loaders.to_bytes(image, "tzx", keep_pulses=True))
    assert edges(loaders.read(loaders.to_bytes(kept, "csw"), keep_pulses=True)) == pytest.approx(edges(image))
    copied = loaders.to_bytes(loaders.read(b.csw2(b"\5\6", 45454)), "csw")
    assert "45454" in loaders.read(copied, keep_pulses=True).blocks[0].kind


def test_a_cas_comes_back_from_tsx_byte_for_byte():
    content = b.cas(b.msx_header(0xD0, b"A"), b.msx_binary(noise(35)), noise(64))
    assert loaders.to_bytes(through(loaders.read(content), "tsx"), "cas") == content


@pytest.mark.parametrize(
    ("block", "format", "what"),
    [
        (b.turbo(b.flagged(255, noise(50))), "tap", "block 2 at 0:06.1"),
        (b.pure(noise(50)), "tap", "block 2 at 0:06.1"),
        (b.kansas(noise(50)), "tap", "block 2"),
        (b.kansas(noise(50)), "cas", "block 1"),
        (b.standard(b.header(b"x", 50)[:5] + noise(50)) * 2, "dsk", "no header"),
        (b.direct(noise(500)), "dsk", "block 2"),
        (b.sized(0x16, noise(50)), "wav", "Commodore"),
    ],
)
def test_a_loss_is_named_and_nothing_is_written(block, format, what, tmp_path):
    with pytest.raises(LossError, match=what):
        loaders.write(loaders.read(b.tzx(b.standard(b.header(b"x", 50)), block)), f"out.{format}")
    assert not list(tmp_path.iterdir())


def test_data_that_cas_would_take_for_a_marker_is_refused():
    with pytest.raises(LossError):
        loaders.to_bytes(loaders.read(b.tzx(b.kansas(b"12345678" + b.MARKER + b"abc"))), "cas")


def test_pick_plays_loops_out_and_join_keeps_jumps():
    image = loaders.read(b.tzx(b.jump(2), b.tone(50, 2), b.loop(3, b.tone(100, 2), b.tone(200, 2))))
    assert np.diff(edges(through(loaders.pick(image, [3, 5, 6]), "tzx")), prepend=0).tolist() == [200] * 6
    assert through(loaders.join([image, image]), "tzx").seconds == pytest.approx(2 * image.seconds + 1)
    with pytest.raises(OptionError, match="no block 7"):
        loaders.pick(image, [7])


@pytest.mark.parametrize(("machine", "baud"), [("msx", 2400), ("cpc", 2000)])
def test_another_speed(machine, baud):
    slow = loaders.pack_tape(FILES, machine)
    fast = through(slow, "tzx", baud=baud)
    assert fast.files == slow.files
    assert fast.records[1].one == pytest.approx(slow.records[1].one / 2, rel=0.002)
    with pytest.raises(OptionError):
        loaders.to_bytes(slow, "wav", baud=300)


def test_a_protected_cpc_program_is_scrambled_only_on_disk():
    program = b"\6\0\x0a\0\x98\0\0\0"
    disk = through(loaders.pack_tape([File("P", program, FileType.PROTECTED)], "cpc"), "dsk")
    assert disk.files[0].data == bytes(a ^ b for a, b in zip(program, bytes.fromhex("AB2CEDEA6C373FEC"), strict=True))
    assert (through(disk, "cdt").files[0].data, loaders.listing(disk.files[0])) == (program, "10 END\n")
