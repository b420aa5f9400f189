"""Images and recordings inside gzip files."""

import gzip
from pathlib import Path

import pytest

import loaders
from loaders import File, FormatError, LimitError, Machine, limits

FILE = File("PROBE", bytes(range(256)) * 2, load=0x9000)


def packed(format: str) -> bytes:
    return loaders.to_bytes(loaders.pack_tape([FILE], "cpc"), format)


@pytest.mark.parametrize("format", ["cdt", "dsk", "wav"])
def test_it_opens_as_what_it_holds(format: str, tmp_path: Path) -> None:
    path, content = tmp_path / f"a.{format}.gz", packed(format)
    path.write_bytes(gzip.compress(content[:10]) + gzip.compress(content[10:]) + bytes(5000))
    image = loaders.read(path)
    assert (image.name, [file.data for file in image.files], list(image.faults)) == (str(path), [FILE.data], [])


def test_the_inner_extension_suggests_the_machine(tmp_path: Path) -> None:
    path = tmp_path / "a.CDT.GZ"
    path.write_bytes(gzip.compress(loaders.to_bytes(loaders.Tape.from_pulses([900] * 50), "cdt")))
    assert loaders.read(path).machine is Machine.CPC


def test_damage_is_refused() -> None:
    whole = gzip.compress(packed("cdt"))
    for bad in (whole[:-20], whole[:-8] + bytes(4) + whole[-4:], whole + b"more"):
        with pytest.raises(FormatError, match=r"gzip file is damaged.* offset"):
            loaders.read(bad)
    with pytest.raises(FormatError, match="another archive"):
        loaders.read(gzip.compress(whole))


def test_the_limits_are_those_of_a_zip(monkeypatch: pytest.MonkeyPatch) -> None:
    with pytest.raises(LimitError, match="expands to more than 32 MB"):
        loaders.read(gzip.compress(bytes(1 << 20)) * 33)
    with pytest.raises(LimitError, match="members"):
        loaders.read(gzip.compress(b"") * (limits.GZIP_MEMBERS + 1))
    monkeypatch.setattr(limits, "ZIPPED_RECORDING_BYTES", limits._limit(10_000, limits.ZIPPED_RECORDING_BYTES.excess))
    with pytest.raises(LimitError, match="zipped audio"):
        loaders.read(gzip.compress(packed("wav"), 1))
