"""The five releases: reproducible, playable, and read alike by outside tools."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given

import loaders
from loaders import compress, decompress
from milenio.assets import languages, sources
from milenio.assets.sources import packaged
from milenio.errors import MilenioError
from milenio.release import RELEASES, layout, pack
from milenio.release.build import release_files, release_image
from milenio.release.crunch import crunch, expand
from tests.loaders.test_bad_input import EDITS, mutated
from tests.milenio.driver import SETUP, Player
from tests.tools import MEDIA, minimodem, noise, tool

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
COMMANDS = {
    "msx-tape": 'BLOAD"CAS:",R{ENTER}{PLAY}',
    "msx-disk": 'BLOAD"MILENIO",R{ENTER}',
    "spectrum-tape": 'LOAD""{ENTER}{PLAY}',
    "cpc-tape": 'RUN"{ENTER}{PLAY} ',
    "cpc-disk": 'RUN"MILENIO{ENTER}',
}


def media(name):
    return MEDIA / RELEASES[name].file_name


def files(name):
    return release_files(RELEASES[name], packaged("es"))


def test_media_is_what_build_writes(cli):
    cli("build", "out")
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == {
        p.name: p.read_bytes() for p in MEDIA.iterdir()
    }


@pytest.mark.parametrize("name", RELEASES)
def test_each_release_loads_and_plays_to_the_winner_by_key_events(name):
    player = Player(loaders.read(media(name))).in_window()
    player.post(COMMANDS[name] + SETUP)
    player.play_out(player.post)
    assert f"¡{player.state.player.name} gana la partida!" in player.screen


@pytest.mark.parametrize("name", RELEASES)
def test_a_loaded_game_looks_like_one_started_directly(cli, name):
    keys = ["--seed", 4, "--keys", SETUP + "31"]
    cli("load", name, "--fast", *keys, "--screenshot", "a.png")
    cli("play", RELEASES[name].machine, *keys, "--screenshot", "b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert not Path("home").exists()


@pytest.mark.parametrize("language", languages())
@pytest.mark.parametrize("name", [name for name in RELEASES if "tape" in name])
def test_each_tape_is_under_five_minutes(name, language):
    assert release_image(name, language).seconds < 300


def test_tzxlist_passes_every_checksum():
    listing = tool("tzxlist", media("spectrum-tape")).decode("latin-1")
    assert (listing.count("(PASS)"), listing.count("FAIL")) == (6, 0)


def test_mcopy_and_cpmcp_read_what_we_put_there():
    for file in files("msx-disk"):
        assert tool("mcopy", "-i", media("msx-disk"), f"::{file.name}", "-")[7:] == file.data
    for file in files("cpc-disk"):
        tool("cpmcp", "-f", "cpcdata", "-T", "edsk", media("cpc-disk"), f"0:{file.name}", file.name)
        assert Path(file.name).read_bytes()[128:] == file.data


@pytest.mark.parametrize("baud", [1200, 2400])
def test_minimodem_reads_the_msx_tape(cli, baud):
    cli("wav", "msx-tape", "-o", "a.wav", "--baud", baud)
    heard = minimodem("a.wav", baud)
    assert heard.count(b"\xd0" * 10 + b"MILENI") == 3
    assert all(file.data in heard for file in files("msx-tape"))


@pytest.mark.parametrize("language", languages())
def test_the_pack_holds_the_assets_whole(language):
    assets = packaged(language)
    texts = {name: tuple(map(pack.by_register, texts)) for name, texts in assets.texts.items() if "." not in name}
    assert pack.decode(pack.encode(assets)) == assets.on_tape()._replace(texts=texts)


def test_a_format_1_pack_says_what_the_package_says():
    old = layout.assets_in(loaders.read(FORMAT_1 / "releases.zip" / "milenio-cpc.dsk").files)
    assert old.text("donated", name="ANA", gift=4, year=1991) == "ANA deja 4 en los cofres. ¡Feliz 1991!"
    assert old.text("odds", word="Amor", white=7).startswith("Amor: 7 de 10")


def test_the_order_of_a_languages_keys_does_not_change_its_release():
    assets = packaged("en")
    assert pack.encode(assets._replace(texts=dict(reversed(assets.texts.items())))) == pack.encode(assets)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('toll = "TOLL"\n', "", "the text toll is missing"),
        ('"DRAW", "PASS"', '"DRAW"', "draw has 1 texts, and in es.toml it has 2"),
        ('toll = "TOLL"', 'toll = "TOLL"\ntol = ""', "there is no text tol "),
        ('toll = "TOLL"', "toll = 3", "toll is neither"),
        ('toll = "TOLL"', "toll = TOLL", "line"),
    ],
)
def test_a_language_that_does_not_match_the_original_is_refused(monkeypatch, old, new, cause):
    packaged("es")
    Path("texts").mkdir()
    shutil.copytree(sources.FOLDER / "texts/en", "texts/xx")
    Path("texts/xx.toml").write_text((sources.FOLDER / "texts/en.toml").read_text("utf-8").replace(old, new), "utf-8")
    monkeypatch.setattr(sources, "FOLDER", Path())
    with pytest.raises(MilenioError, match=f"xx.toml: .*{cause}"):
        packaged("xx")


def test_two_values_in_one_register_are_refused():
    with pytest.raises(MilenioError, match="share a register"):
        pack.by_register("{white} in {year}")


def test_what_an_older_tape_lacks_comes_from_the_package():
    new = packaged("es")
    old = new._replace(texts={"mode": ("TREGUA",)}, pictures={}, tunes={})
    merged = old.over(new)
    assert (merged.texts["mode"], merged.pictures) == (("TREGUA", "GUERRA", "IRME"), new.pictures)


def test_a_text_that_the_font_cannot_show_is_refused():
    with pytest.raises(MilenioError, match="€"):
        pack.encode(packaged("es")._replace(texts={**packaged("es").texts, "start": ("5 €",)}))


@pytest.mark.parametrize("data", [b"", b"a" * 1000, noise(1000), noise(50) * 40])
def test_decompress_undoes_compress(data):
    assert decompress(compress(data)) == data


@pytest.mark.parametrize("data", [b"a", b"ab", b"a" * 1000, noise(1000), noise(50) * 40, noise(9000) * 2])
def test_expand_undoes_crunch(data):
    assert expand(crunch(data).stream) == data


@given(EDITS)
def test_fuzz_a_crunched_stream(edits):
    with suppress(ValueError):
        assert len(expand(mutated(crunch(PACK).stream, edits))) < 0x10000


PACK = pack.encode(packaged("es"))


@given(EDITS)
def test_fuzz_a_pack_under_a_good_checksum(edits):
    loader, picture, _ = files("cpc-disk")
    try:
        assets = layout.assets_in(
            [
                loader,
                picture,
                layout.sealed(loader, picture, loaders.File("G", b""), layout.crunched(b"\0", mutated(PACK, edits))[0]),
            ]
        )
    except layout.Damaged:
        return
    assert assets.over(packaged("es")).pictures.keys() >= packaged("es").pictures.keys()
