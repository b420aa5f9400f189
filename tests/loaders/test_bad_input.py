"""Limits, foreign files, and fuzzing: any exception but the library's own is a bug."""

import io
import zipfile
import zlib
from contextlib import suppress
from struct import pack

import pytest
from hypothesis import given
from hypothesis import strategies as st

import loaders
from loaders import File, FileType, FormatError, LimitError, LoaderError, Machine
from loaders.host.names import host_name
from tests.loaders import build as b
from tests.loaders.test_tzx import OTHERS, PLAYED
from tests.tools import noise, saved

TAP = b.tap(b.header(b"game", 30), b.flagged(255, noise(30)))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return stream.getvalue()


def cross_linked():
    """Every entry of the directory is the one large file."""
    disk = loaders.to_bytes(loaders.pack_disk([File("A", bytes(700_000), FileType.DATA)], "msx"), "dsk")
    return disk[:3584] + disk[3584:3616] * 112 + disk[7168:]


def far_extents():
    """Each file has only its last extent, a megabyte in."""
    disk = loaders.to_bytes(loaders.pack_disk([], "cpc"), "dsk")
    entries = [b"\0%-11d\x1f\0\1\x80\2" % number + bytes(15) for number in range(48)]
    sectors = [b"".join(entries[at : at + 16]) + b"\xe5" * 512 for at in (0, 16, 32)]  # They are interleaved.
    return disk[:512] + b"".join(sectors) + disk[512 + 3072 :]


BOMBS = {
    "jump to itself": lambda: b.tzx(b.jump(0)),
    "jump back": lambda: b.tzx(b.tone(1, 1), b.jump(-1)),
    "call to itself": lambda: b.tzx(b.call(0)),
    "nested loops": lambda: b.tzx(b.loop(65535, b.loop(65535, b.text(b"x")))),
    "long loop": lambda: b.tzx(b.loop(65535, b.pause(65535))),
    "pulses of no length": lambda: b.tzx(b.loop(65535, b.tone(0, 65535))),
    "symbols from no data": lambda: b.tzx(b.generalized([], [], [(0, 1)], 0xFFFFFFFF, b"")),
    "repeated pilot": lambda: b.tzx(b.generalized([(0, *[1] * 255)], [(0, 65535)] * 50, [], 0, b"")),
    "many blocks": lambda: b.tzx(b"\x22" * 1_000_000),
    "zlib": lambda: b.csw2(b"", packed=zlib.compress(b"\1" * 40_000_000)),
    "zlib in many blocks": lambda: b.tzx(b.csw_block(b"\1" * 9_000_000, compress=True) * 9),
    "long CSW pulses": lambda: b.csw2(bytes(5_000_000)),
    "slow CSW": lambda: b.csw1(b"\0\xff\xff\xff\xff"),
    "PZX repeats": lambda: b.pzx((b"PULS", pack("<HH", 0x80FF, 1) * 100_000)),
    "PZX tones": lambda: b.pzx((b"PULS", pack("<HH", 0xFFFF, 1) * 100_000)),
    "empty TAP blocks": lambda: TAP + bytes(1_000_000),
    "CAS markers": lambda: b.MARKER * 40_000,
    "one long CAS block": lambda: b.MARKER + b"U" * 60_000_000,
    "one long PZX block": lambda: b.pzx(
        (b"DATA", pack("<IHBB2H", 480_000_000, 0, 1, 1, 855, 1710) + bytes(60_000_000))
    ),
    "long direct recordings": lambda: b.tzx((b"\x15\xff\0\0\0\x08\xff\xff\xff" + b"U" * 0xFFFFFF) * 3),
    "VOC loops": lambda: b"Creative Voice File\x1a\x16\0" + b"\6\2\0\0\xfe\xff\3\3\0\0abc\7\0\0\0" * 99,
    "ZIP": lambda: zipped({"a.tzx": bytes(40_000_000)}),
    "ZIP directory": lambda: zipped({f"{number:0200}": b"" for number in range(5000)}),
    "many generalized blocks": lambda: b.tzx(b.generalized([(0, 1)], [(0, 1)], [(0, 1), (0, 2)], 8, b"x") * 60_000),
    "many sequences": lambda: b.tzx(b.sequence(*range(255)) * 60_000),
    "many PZX blocks": lambda: b.pzx(*[(b"PULS", b"\1\0")] * 60_000),
    "cross-linked FAT": cross_linked,
    "CP/M extents far out": far_extents,
    "size": lambda: b.tzx(bytes(70_000_000)),
}


@pytest.mark.parametrize("name", BOMBS)
def test_past_a_limit_is_refused(name):
    with pytest.raises(LimitError, match=r"bomb(/a.tzx)?: .* limit"):
        loaders.read(saved("bomb", BOMBS[name]()))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"C64-TAPE-RAW\1" + bytes(99), "Commodore 64"),
        (b"\x16\x16\x16\x24" + bytes(99), "Oric"),
        (b"FUJI" + bytes(99), "Atari"),
        (b"U" * 16 + b"\x7f" + bytes(99), "SVI"),
        (b"U" * 128 + b"\x3c\0", "CoCo"),
        (b"", "empty"),
        (b"Dear reader, this is a letter.\n" * 999, "offset 0"),
        (noise(737_280), "offset 0"),
        (bytes(5000), "offset 0"),
        (zipped({"readme.txt": b"hello"}), "holds no"),
        (zipped({"a.tap": TAP})[:-30], "ZIP is damaged"),
        (zipped({"a.tap": TAP}, zipfile.ZIP_BZIP2), "unpack it first"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_ours_is_named(content, words):
    with pytest.raises(FormatError, match=f"x.tap(/a.tap)?: .*{words}"):
        loaders.read(saved("x.tap", content))


def test_formats_are_told_by_content_also_in_a_zip():
    saved("games.dat", zipped({"readme.txt": b"hello", "a.dsk": TAP, "sub/b.tap": b.tzx(b.pause(5))}))
    assert (loaders.read("games.dat").format, loaders.read("games.dat/sub/b.tap").format) == ("tap", "tzx")
    assert loaders.read("games.dat").warnings[0].remedies == (("member", "games.dat/sub/b.tap"),)


@given(st.lists(st.text(max_size=12) | st.sampled_from(["..", "a", "A", "con", "/etc", "a-2", ""])))
def test_host_names_are_single_printable_and_distinct(names):
    taken = set()
    safe = [host_name(name, taken) for name in names]
    assert len({name.casefold() for name in safe}) == len(names)
    assert all(
        name.isprintable() and name[0] != "." and not {*name} & {*"/\\:"} and name.upper() != "CON" for name in safe
    )


def seed(machine, format):
    basic = {
        "msx": b"\x0b\x80\x0a\0\x91\x1c\0\1\0\0\0",
        "cpc": b"\6\0\x0a\0\x98\0\0\0",
        "spectrum": b"\0\x0a\2\0\xe2\r",
    }
    files = [File("A", basic[machine], FileType.BASIC), File("B", noise(40), load=0xC000)]
    return loaders.to_bytes(loaders.pack_tape(files, machine), format)


SEEDS = {
    "tzx": lambda: b.tzx(*list(PLAYED.values())[2:], *OTHERS),
    "cdt": lambda: seed("cpc", "cdt"),
    "tsx": lambda: seed("msx", "tsx"),
    "tap": lambda: seed("spectrum", "tap"),
    "cas": lambda: seed("msx", "cas"),
    "pzx": lambda: seed("spectrum", "pzx"),
    "csw1": lambda: b.csw1(b"\x1b" * 300 + b"\x08\x09" + b"\x0b\x0b\x16\x16" * 20 + b"\0\0\1\0\0"),
    "csw2": lambda: seed("spectrum", "csw"),
    "fat": lambda: seed("msx", "dsk")[:9216],
    "cpm": lambda: seed("cpc", "dsk")[:10_000],
    "plus3": lambda: seed("spectrum", "dsk")[:15_000],
    "zip": lambda: zipped({"a.tap": TAP}),
}
EDITS = st.lists(
    st.tuples(
        st.integers(0, 1 << 16),
        st.integers(0, 4),
        st.binary(max_size=4) | st.sampled_from([b"\xff" * 4, bytes(4)]),
        st.booleans(),
    ),
    min_size=1,
    max_size=5,
)


def mutated(content, edits):
    """Edits fall on bytes that are not filler, and most leave the rest in place."""
    content = bytearray(content)
    for place, size, new, shift in edits:
        places = [at for at, byte in enumerate(content) if byte not in (0, 0xE5) or content[at - 1] != byte] or [0]
        at = places[place % len(places)]
        content[at : at + (size if shift and size % 2 else len(new))] = new
    return bytes(content)


def use(image):
    assert all(isinstance(text, str) for text in (*image.faults, *image.warnings, *image.notes))
    assert [block.number for block in image.blocks] == list(range(1, len(image.blocks) + 1))
    for file in filter(lambda file: file.machine, image.files):
        for job in (loaders.listing, loaders.screen, lambda file: loaders.file_bytes(file, header=True)):
            with suppress(LoaderError):
                job(file)
    for format in ("tap", "cas", "pzx", "dsk", *(("tzx", "csw", "wav") if (image.seconds or 0) < 40 else ())):
        with suppress(LoaderError):
            loaders.to_bytes(image, format, audio=loaders.Audio(rate=22050, bits=8))


@pytest.mark.parametrize("format", SEEDS)
def test_fuzz_containers(format):
    content = SEEDS[format]()

    @given(EDITS, st.none() | st.integers(0, len(content)))
    def check(edits, cut):
        with suppress(LoaderError):
            use(loaders.read(mutated(content, edits)[:cut]))

    check()


@given(st.sampled_from(Machine), st.binary(max_size=60), st.booleans())
def test_fuzz_basic(machine, tokens, framed):
    start = {
        "msx": b"\1\x90\1\0",
        "cpc": pack("<HH", len(tokens) + 5, 1),
        "spectrum": b"\0\1" + pack("<H", len(tokens)),
    }
    text = loaders.listing(File("P", start[machine] * framed + tokens + b"\0\0\0", FileType.BASIC, machine=machine))
    assert text.replace("\n", "").isprintable()
