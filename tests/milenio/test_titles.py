"""A collection's titles, its narrower tables, and its page of pictures."""

import base64
import csv
import gzip
import hashlib
import io
import json
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import PIL.Image
import pytest

import loaders
from loaders import File, SpectrumScreen
from tests.tools import drawing, noise, saved, tree

PICTURE = drawing(SpectrumScreen)


def sha1(name):
    return hashlib.sha1(Path(name).read_bytes()).hexdigest()


@pytest.fixture(autouse=True)
def box(isolated, without_simulator):
    Path("box").mkdir()
    Path("lists").mkdir()
    first, second = (
        loaders.pack_tape([file], "zx") for file in (PICTURE.to_file("A"), File("B", noise(99), load=40000))
    )
    for name, tape in {"a.tzx": first, "b.tap": second, "c.tap": first}.items():
        loaders.write(tape, f"box/{name}")
    saved("box/d&.tap", Path("box/b.tap").read_bytes()[:-9])
    saved(
        "lists/tosec.dat",
        f'''<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE datafile PUBLIC "-//Logiqx//DTD" "datafile.dtd"><datafile>
        <game name="x"><description>Año &lt;script> (demo) (1987-05)(=Álea)(ES)[a]</description>
        <rom name="x.tzx" sha1="{sha1("box/a.tzx").upper()}"/></game></datafile>'''.encode(),
    )
    saved(
        "lists/mame.xml",
        f'''<softwarelist name="cass"><software name="b"><description>Bee (set 2)</description><year>19??</year>
        <publisher>&lt;unknown&gt;</publisher><part><dataarea><rom sha1="{sha1("box/b.tap")}"/><rom status="nodump"/>
        </dataarea></part></software></softwarelist>'''.encode(),
    )
    saved("lists/README", b"Not a list")


def rows(cli, *words, status=1):
    return [json.loads(line) for line in cli("catalog", "box", "--json", *words, status=status).out.splitlines()]


def test_titles_come_from_both_kinds_of_list_and_go_to_copies(cli):
    before, tosec = tree("."), ["Año <script> (demo)", "1987", "=Álea"]
    titles = [[row[name] for name in ("title", "year", "publisher")] for row in rows(cli, "--dat", "lists")]
    assert titles == [tosec, ["Bee (set 2)", "19??", None], tosec, [None] * 3] and tree(".") == before
    out = cli("catalog", "box", "--csv", "--dat", "lists/tosec.dat", "--dat", "lists/mame.xml", status=1).out
    assert next(csv.DictReader(io.StringIO(out)))["publisher"] == "'=Álea"
    assert "b.tap  = Bee (set 2), 19??" in cli("catalog", "box", "--dat", "lists", status=1).out


def test_images_and_lists_may_be_packed(cli):
    saved("b.tap.gz", gzip.compress(Path("box/b.tap").read_bytes()))
    with zipfile.ZipFile("all.zip", "w") as zipped:
        zipped.write("box/a.tzx")
        for name in ("lists/tosec.dat", "lists/mame.xml"):
            zipped.write(name)
    entries = loaders.catalog(["b.tap.gz", "all.zip"], lists=["all.zip"])
    assert [entry.year for entry in entries] == ["19??", "1987"]


@pytest.mark.parametrize(("only", "names", "status"), [("damaged", "d", 1), ("copies", "ac", 0), ("unknown", "bd", 1)])
def test_only_some_rows(cli, only, names, status):
    found = rows(cli, "--only", only, "--dat", "lists/tosec.dat", status=status)
    assert "".join(Path(row["path"]).name[0] for row in found) == names


def test_copies_stand_together(cli):
    loaders.write(loaders.read("box/b.tap"), "box/z.pzx")
    assert [Path(row["path"]).stem for row in rows(cli, "--only", "copies", status=0)] == list("acbz")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"clrmamepro (", "line 1, column 0"), (b"<datafile><game>", "as XML"), (b"<a/>", "no image")],
)
def test_a_bad_list_is_named(cli, content, cause):
    outcome = cli("catalog", "box", "--dat", saved("bad.dat", content), status=1)
    assert "bad.dat: " in outcome.err and cause in outcome.err and not outcome.out


def test_unknown_needs_a_list(cli):
    assert "add --dat" in cli("catalog", "box", "--only", "unknown", status=2).err


def test_the_page_has_its_pictures_inside_and_names_stay_text(cli):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    outcome = cli("catalog", "box", "--html", "--dat", "lists", status=1)
    parser.feed(outcome.out)
    assert outcome.err.count("pip install skoolkit") == 1
    assert {"Año <script> (demo)", "d&", "1987, =Álea"} < set(texts) and "script" not in dict(tags)
    sources = [value for _, attributes in tags for name, value in attributes if name in ("src", "href")]
    assert len(sources) == 2 and all(source.startswith("data:image/png;base64,") for source in sources)
    shown = PIL.Image.open(io.BytesIO(base64.b64decode(sources[0].partition(",")[2])))
    assert shown.convert("RGB").tobytes() == PICTURE.picture().to_pillow().tobytes()
