"""The page's Python, run as plain Python: all that needs no browser."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path
from random import Random

import pytest

import loaders
from loaders import File, Machine
from milenio.frontends.web.calls import Calls
from milenio.storage.saves import decode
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

    def start(self, machine=None, language="en", resume=False, seed=1):
        self.call("start", files=self.storage, language=language, machine=machine, seed=seed, resume=resume)
        self.frame()
        return self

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
        return [words for _, words in self.panel["buttons"]]

    def tap(self, *labels):
        for words in labels:
            self.press(self.panel["buttons"][self.words.index(words)][0])
        return self

    def begin(self, name="A"):
        return self.start("msx").press(" ", "2", *name, "enter", "1", "3", "enter")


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
    tab.press(tab.panel["buttons"][0][0], "1", "3", "row 1 None", "row 0 None")
    for _ in range(5000):
        buttons = tab.panel["buttons"]
        assert len(set(tab.words)) == len(buttons) and all(re.search(r"\w", words) for words in tab.words), buttons
        tab.press(random.choice(buttons)[0] if buttons else "enter")
        if "save.json" not in tab.storage:
            break
    assert [name.partition("/")[0] for name in tab.storage] == ["wins"] and tab.panel["playingOn"] is None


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
    assert {decode(each["text"].encode()).state.players[0].name for each in storage.values()} == {"A", "B"}


def test_an_export_is_the_desktops_folder_and_comes_back_beside_other_games(cli, monkeypatch):
    tab = Tab().begin("ANA").press("mute")
    saved("games.zip", tab.call("export_home", files=tab.storage))
    zipfile.ZipFile("games.zip").extractall("home")
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert "ANA" in cli("play", "--text", "--resume").out
    other = Tab(folder="other").begin("LUIS")
    for _ in range(2):
        other.keep(other.call("import_home", files=other.storage, path="games.zip"))
    assert sorted(other.storage) == ["save-2.json", "save.json", "settings.json"]
    assert "LUIS" in other.storage["save.json"]["text"] and other.start().panel["mute"]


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
    assert (tape["command"], tape["bauds"], tape["screen"]["width"]) == ('BLOAD"CAS:",R', (1200, 2400), 256)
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
    assert image["screen"] and ("cas" in image["formats"]) == (loaders.read(path).machine is Machine.MSX)
    for index, file in enumerate(image["files"]):
        assert not file["view"] or tab.call("view", index=index)[file["view"]]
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
    assert tab.press(" ").words == list("23456")
