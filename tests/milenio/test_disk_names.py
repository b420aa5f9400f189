"""A name on a disk is one that its machine can open."""

import pytest

import loaders
from loaders import File
from tests.tools import saved

BARRED = {"cpc": '<>,;:=[]_%|()\\*?" ', "spectrum": '!&()+,-:;<=>[\\]|*?" ', "msx": '+,:;<=>[\\]|*?" '}
"""These are from the ROMs' own tables, with the wildcards, the quote and the space."""


@pytest.mark.parametrize("machine", BARRED)
def test_no_name_has_a_character_that_the_rom_refuses(machine):
    files = [File(f"{n}{letter}A.{letter}", b"1", load=0x9000) for n, letter in enumerate(BARRED[machine])]
    names = [file.name for file in loaders.pack_disk(files, machine).files]
    assert len(set(names)) == len(files) and set("".join(names)).isdisjoint(BARRED[machine])


@pytest.mark.parametrize(
    ("machine", "name", "stored"),
    [
        ("cpc", "my game.bas", "MY-GAME.BAS"),
        ("cpc", "!bang.bas", "-BANG.BAS"),
        ("spectrum", "pac-man.bas", "PAC_MAN.BAS"),
        ("msx", "aux.bas", "AUX_.BAS"),
    ],
)
def test_a_changed_name_is_said_once_and_is_the_one_that_the_loader_asks_for(cli, machine, name, stored):
    said = cli("pack", saved(name, b"10 CLS\r\n"), "--loader", "--machine", machine, "-o", "a.dsk").err
    assert said.count(f"named {stored}") == 1 and f'"{stored}"' in cli("list", "a.dsk").out
    cli("remove", "a.dsk", "#2")
    assert cli("add", "a.dsk", name).err.count(stored) == 1
    assert f"{stored} can" in cli("rename", "a.dsk", "#1", name, status=2).err


@pytest.mark.parametrize("machine", BARRED)
def test_a_name_that_looks_like_an_escape_reaches_the_loader_as_it_is(machine):
    loader, _ = loaders.with_loader([File("{41}`~^", b"\xc9", load=0xA000)], machine, on_disk=True)
    assert b'"{41}`~^"' in loader.data
