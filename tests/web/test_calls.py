"""The page's Python, run as plain Python: all that needs no browser."""

import io
import json
import re
import shutil
import zipfile
from itertools import takewhile
from pathlib import Path
from random import Random

import pytest

import loaders
from loaders import File, Machine
from milenio.frontends.web.calls import Calls
from milenio.storage.saves import decode
from scripts.website import replies
from scripts.website.build import texts
from scripts.website.downloads import PAGE
from tests.tools import MEDIA, ROOT, noise, saved

FIXTURES = ROOT / "tests" / "fixtures"


class Tab:
    """Does the script's part, with `storage` for the browser's."""

    def __init__(self, storage=None, folder="tab"):
        self.storage, self.parts = {} if storage is None else storage, []
        self.calls = Calls(str(Path(folder).resolve()), lambda *_: None, self.parts.append)

    def ask(self, name, **values):
        self.parts.clear()
        return self.calls.answer(name, json.dumps(values))

    def call(self, name, /, **values):
        self.parts.clear()
        answer = self.calls.answer(name, json.dumps(values))
        assert "error" not in answer, answer
        return b"".join(self.parts) or answer["value"]

    def keep(self, changes):
        self.storage.update(changes)
        for name in [name for name, stored in changes.items() if stored is None]:
            del self.storage[name]

    def start(self, machine=None, language="en", seed=1, **marks):
        bookmark = {"machine": machine, "save": None, "finished": None} | marks
        self.call("start", files=self.storage, language=language, bookmark=bookmark, seed=seed, is_touch=True)
        self.frame()
        return self

    def reloaded(self):
        return Tab(self.storage, "reloaded").start(**self.panel["bookmark"])

    def frame(self, *events, ticks=0):
        frame = self.call("frame", events=events, ticks=ticks)
        self.keep(frame["stored"])
        self.panel = frame["panel"] or self.panel
        return frame

    def press(self, *keys):
        for key in keys:
            self.frame({"key": key})
        return self

    @property
    def words(self):
        return [button["words"] for button in self.panel["buttons"]]

    def tap(self, *labels):
        for words in labels:
            self.press(self.panel["buttons"][self.words.index(words)]["key"])
        return self

    def begin(self, name="A"):
        return self.start("msx").press(" ", "2", *name, "enter", "1", "3", "enter")


def players_in(storage):
    """The first player of each saved game, from the oldest game on."""
    saves = sorted((each["time"], each["text"]) for name, each in storage.items() if name.startswith("save"))
    return [decode(text.encode()).state.players[0].name for _, text in saves]


def test_the_scripts_types_are_pythons():
    assert replies.PATH.read_bytes() == replies.typescript()


def test_both_languages_have_every_text_that_the_page_names():
    english, spanish = texts()["en"], texts()["es"]
    blanks = [{key: set(re.findall(r"{\w+}", text)) for key, text in each.items()} for each in (english, spanish)]
    assert blanks[0] == blanks[1]
    source = "".join(path.read_text("utf-8") for path in (PAGE / "index.html", *PAGE.glob("*.ts")))
    named = set(re.findall(r'(?:data-text=|data-label=|\btext\(|status\(|worded\("\w+", )"(\w+)"', source))
    assert len(named) > 50 and named <= set(english)
    remedies = {f"remedy_{name}" for name in ("allow_loss", "files", "format", "layout")}
    assert {key for key in english if f'"{key}"' not in source} == {"language", "step_spectrum", "step_cpc", *remedies}


@pytest.mark.parametrize(("machine", "language"), [("msx", "es"), ("spectrum", "en"), ("cpc", "es")])
def test_the_buttons_alone_play_a_whole_game(machine, language):
    tab, random = Tab().start(machine, language).press("enter", "2"), Random(2)
    tab.press(tab.panel["buttons"][0]["key"], "1", "3", "row 1 None", "row 0 None")
    for _ in range(5000):
        buttons = tab.panel["buttons"]
        assert len(set(tab.words)) == len(buttons) and all(re.search(r"\w", words) for words in tab.words), buttons
        tab.press(random.choice(buttons)["key"] if buttons else "enter")
        if not any(name.startswith("save") for name in tab.storage):
            break
    assert [name.partition("/")[0] for name in tab.storage] == ["wins"]
    assert tab.reloaded().panel["bookmark"] == tab.panel["bookmark"] and tab.panel["bookmark"]["finished"]


def test_a_slider_has_a_button_for_each_way():
    tab = Tab().start("msx").press("menu").tap("Music -", "Music -", "Sound -", "Music +")
    settings = json.loads(tab.storage["settings.json"]["text"])
    assert (settings["music_volume"], settings["sound_volume"]) == (5, 9)


def test_the_ritual_by_buttons_has_the_tapes_sound_and_names_no_key():
    tab = Tab().start().tap("MSX", "Tape")
    assert tab.panel["command"] == 'BLOAD"CAS:",R' and "LOAD NOW" in tab.panel["advice"]
    tab.frame({"line": tab.panel["command"]}, ticks=200)
    assert "►" in tab.panel["advice"]
    sounds = tab.frame({"key": "play"}, ticks=1)["sounds"]
    assert tab.panel["device"]["moving"] and any(len(order.get("samples", "")) > 44100 for order in sounds)
    tab.press("finish")
    for _ in range(500):
        tab.frame(ticks=1)
    assert tab.panel["device"] is None and tab.panel["isOn"]


def test_two_tabs_never_lose_each_others_game():
    storage = {}
    one, other = Tab(storage, "one").start("msx"), Tab(storage, "other").start("msx")
    one.press(" ", "2", "A", "enter", "1", "3", "enter")
    other.frame({"stored": storage})
    other.press(" ", "2", "B", "enter", "1", "3", "enter")
    assert players_in(storage) == ["A", "B"]


def test_tabs_that_start_at_once_take_different_files_and_a_reload_opens_the_tabs_own():
    tabs = [Tab(folder=name).begin(name) for name in "AB"]
    storage = tabs[0].storage | tabs[1].storage
    assert players_in(storage) == ["A", "B"]
    for name, tab in zip("AB", tabs, strict=True):
        tab.storage = storage
        assert players_in({"save": storage[tab.reloaded().panel["bookmark"]["save"]]}) == [name]


def test_an_import_keeps_the_games_dates_and_order():
    storage = {}
    for days, name in enumerate(("C", "A", "B"), 10_000):
        storage |= {path: each | {"time": days * 86400} for path, each in Tab().begin(name).storage.items()}
    saved("games.zip", Tab().call("export_home", files=storage))
    imported = Tab().call("import_home", files={}, path="games.zip")
    assert players_in(imported) == ["C", "A", "B"]
    assert sorted(round(each["time"]) for each in imported.values()) == [each["time"] for each in storage.values()]


def test_a_change_of_language_keeps_a_half_typed_name_and_a_gift():
    tab = Tab().start("msx").press(" ", "2", "L", "U")
    tab.frame({"language": "es"})
    tab.press("Z", "enter", "1", "3", "enter")
    assert players_in(tab.storage) == ["LUZ"] and tab.panel["language"] == "es"
    for _ in takewhile(lambda _: "Donar" not in tab.words, range(5000)):
        tab.press(tab.panel["buttons"][0]["key"] if tab.words else "enter")
    suggested = tab.frame({"language": "es"}, ticks=50)["picture"]
    changed = tab.frame({"key": "Q"})["picture"]
    tab.frame({"language": "en"}, ticks=50)
    assert tab.frame({"language": "es"}, ticks=50)["picture"] == changed != suggested


def test_a_tap_counts_only_on_the_screen_that_it_was_meant_for():
    tab = Tab().start("msx")
    title = tab.panel["screen"]
    tab.frame({"key": "enter", "screen": title}, {"key": "2", "screen": title})
    assert tab.words[0] == "2 players" and tab.panel["screen"] != title


def test_quit_asks_first_while_the_browser_refuses_the_game():
    for is_kept in (True, False):
        tab = Tab().begin()
        tab.frame({"isKept": is_kept})
        assert tab.press("menu").tap("Quit").panel["quitting"] == is_kept


def test_what_a_browser_stored_at_each_release_opens():
    storage = json.loads((FIXTURES / "browser-1" / "local-storage.txt").read_text("utf-8"))
    files = {name.removeprefix("milenio/"): json.loads(value) for name, value in storage.items() if "/" in name}
    imported = Tab().call("import_home", files={}, path=str(FIXTURES / "browser-1" / "milenio-games.zip"))
    for each in (files, imported):
        tab = Tab(each).start("msx")
        assert players_in(each) == ["ANA", "LUIS"] and tab.panel["mute"] and "Continue the saved game" in tab.words


def test_an_export_is_the_desktops_folder_and_comes_back_beside_other_games(cli, monkeypatch):
    tab = Tab().begin("ANA").press("mute")
    saved("games.zip", tab.call("export_home", files=tab.storage))
    zipfile.ZipFile("games.zip").extractall("home")
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert "ANA" in cli("play", "--text", "--resume").out
    other = Tab(folder="other").begin("LUIS")
    for _ in range(2):
        other.keep(other.call("import_home", files=other.storage, path="games.zip"))
    assert players_in(other.storage) == ["ANA", "LUIS"] and other.reloaded().panel["mute"]
    assert "LUIS" in other.storage[other.reloaded().panel["bookmark"]["save"]]["text"]


@pytest.mark.parametrize("path", sorted(FIXTURES.rglob("*.json")), ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_stored_sample_is_imported(path):
    assert len(Tab().call("import_home", files={}, path=str(path))) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xff\0", "not a saved game"),
        (b'{"format": 3, "game": 1, "checksum": 0}', "checksum"),
        (bytes(3 << 20), "limit"),
    ],
    ids=["bytes", "damaged", "large"],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_a_bad_import_gets_one_message(content, cause, zipped):
    with zipfile.ZipFile("x.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../../save.json", content)
    error = Tab().ask("import_home", files={}, path="x.zip" if zipped else saved("x.json", content))["error"]
    assert error.startswith("x.") and cause in error


def test_the_deck_plays_what_the_command_line_writes(cli):
    tab = Tab()
    tab.call("read_release", use="deck", name="msx-tape", language="es")
    tape = tab.call("thread", baud=1200, is48k=False, allow_loss=False)
    assert (tape["command"], tape["bauds"], tape["screen"]["pixels"]["width"]) == (
        'BLOAD"CAS:",R',
        [1200, 2400, 3675],
        256,
    )
    cli("wav", "msx-tape", "--baud", 1200, "--rate", 48000, "--bits", 8, "--invert", "-o", "x.wav")
    assert tab.call("sound", run=0, rate=48000, invert=True) == Path("x.wav").read_bytes()


def test_a_loss_is_refused_until_it_is_allowed():
    loaders.write(
        loaders.pack_tape([File("a", noise(99), load=0), File("", noise(99), loaders.FileType.BLOCK)], "zx"), "x.tzx"
    )
    tab = Tab()
    tab.call("read", use="inside", path="x.tzx")
    refusal = tab.ask("convert", format="dsk", allow_loss=False)
    assert refusal["kind"] == "loss" and "no header" in refusal["error"] and not tab.parts
    assert refusal["remedies"] == [{"argument": "allow_loss", "value": True}]
    spanish = tab.calls.answer("convert", '{"format": "dsk"}', "es")["error"]
    assert spanish.startswith("x.tzx: un bloque de 99 bytes no tiene cabecera")
    assert "loss allowed" in tab.ask("convert", format="dsk", allow_loss=True)["told"][0]
    assert [file.name for file in loaders.read(b"".join(tab.parts)).files] == ["A"]


@pytest.mark.parametrize("path", sorted(MEDIA.iterdir()), ids=lambda path: path.name)
def test_every_format_on_offer_is_written_or_refused_with_a_cause(path):
    shutil.copy(path, ".")
    tab = Tab()
    tab.call("read", use="inside", path=path.name)
    image = tab.call("describe")
    assert image["hasScreen"] and ("cas" in image["formats"]) == (loaders.read(path).machine is Machine.MSX)
    for index, file in enumerate(image["files"]):
        assert not file["view"] or tab.call("screen" if file["view"] == "screen" else "listing", index=index)
    assert {tab.ask("convert", format=name, allow_loss=False).get("kind") for name in image["formats"]} <= {
        None,
        "loss",
    }


def test_load_now_while_the_line_is_being_typed_leaves_no_keys_for_the_game():
    tab = Tab().start().tap("Amstrad CPC", "Tape")
    tab.frame({"line": 'RUN"'}, {"line": 'RUN"'}, ticks=6)
    tab.press("finish")
    while tab.panel["device"]:
        tab.frame(ticks=50)
    tab.frame(ticks=50)
    assert tab.words == []
    assert tab.press(" ").words == [f"{count} players" for count in "23456"]


def test_files_folders_and_zips_under_any_name_make_one_list():
    Path("box").mkdir()
    for name in ("games.bin", "box/more.backup"):
        with zipfile.ZipFile(name, "w") as archive:
            archive.write(MEDIA / "milenio-cpc.dsk", "in/a.dsk")
    saved("box/notes.txt", b"Side A")
    paths = Tab().call("members", paths=["games.bin", "box", shutil.copy(MEDIA / "milenio-msx.cas", "b.cas")])
    assert paths == ["games.bin/in/a.dsk", "box/more.backup/in/a.dsk", "b.cas"]


def test_a_cpcs_screen_has_one_shape_in_every_mode_and_takes_inks():
    tab = Tab()
    tab.call("read", use="inside", path=shutil.copy(MEDIA / "milenio-cpc.dsk", "a.dsk"))
    screens = [tab.call("screen", index=None, mode=mode, inks=[6]) for mode in range(3)]
    assert {each["shape"] for each in screens} == {(640, 400)}
    assert [len(each["colours"]["inks"]) for each in screens] == [16, 4, 2]
    assert screens[2]["pixels"] != tab.call("screen", index=None, mode=2, inks=[7])["pixels"]
