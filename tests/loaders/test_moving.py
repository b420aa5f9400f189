"""A program that goes from tape to disk, or back, has its load statements rewritten, or is refused with the reason."""

from dataclasses import replace
from importlib import import_module

import pytest
from hypothesis import given
from hypothesis import strategies as st

import loaders
from loaders import CpcScreen, File, FileType, LossRefusedError, Machine, MsxScreen, SpectrumScreen
from tests.tools import noise


def basic(machine, text, name="GAME", **more):
    return loaders.tokenise(text.replace("; ", "\n"), machine, name=name, **more)


def text(lines, name="GAME"):
    return File(name, lines.replace("; ", "\r\n").encode() + b"\r\n", FileType.ASCII)


def code(name, load=0x9000, data=None):
    return File(name, data or name.encode() * 20 or b"\xc9", load=load, exec=load)


def to_disk(machine, *files, **more):
    return loaders.as_disk(loaders.pack_tape(files, machine), **more)


def to_tape(machine, *files, **more):
    return loaders.as_tape(loaders.pack_disk(files, machine), **more)


def listed(image, index=0):
    return loaders.listing(image.files[index]).strip().replace("\n", "; ")


def names(image):
    return [file.name for file in image.files]


@pytest.mark.parametrize(
    ("machine", "before", "after"),
    [
        ("msx", '10 BLOAD"CAS:":BLOAD "cas:",R', '10 BLOAD"ONE":BLOAD "TWO",R'),
        ("msx", '10 BLOAD"CAS:two":BLOAD"one', '10 BLOAD"TWO":BLOAD"ONE"'),
        ("msx", '10 GOSUB30:BLOAD"CAS:":END; 30 BLOAD"CAS:":RETURN', '10 GOSUB30:BLOAD"TWO":END; 30 BLOAD"ONE":RETURN'),
        (
            "msx",
            '10 IFINKEY$>""THEN30; 20 GOTO10; 30 BLOAD"CAS:":BLOAD"CAS:"\'BLOAD"CAS:"',
            '10 IFINKEY$>""THEN30; 20 GOTO10; 30 BLOAD"ONE":BLOAD"TWO"\'BLOAD"CAS:"',
        ),
        ("msx", '10 PRINT"A:BLOAD":DATA BLOAD"CAS:":BLOAD"CAS:"', '10 PRINT"A:BLOAD":DATA BLOAD"CAS:":BLOAD"ONE"'),
        ("zx", '10 LOAD ""CODE : LOAD ""CODE 40000,60', '10 LOAD "ONE"CODE : LOAD "TWO"CODE 40000,60'),
        ("zx", '10 LOAD "t:": LOAD "two"CODE : LOAD "t:one"CODE', '10 : LOAD "TWO"CODE : LOAD "ONE"CODE'),
        (
            "zx",
            '10 GO TO VAL "30"; 20 LOAD ""CODE : STOP; 30 {INK 2} LOAD ""CODE : GO TO 20',
            '10 GO TO VAL "30"; 20 LOAD "TWO"CODE : STOP; 30 {INK 2} LOAD "ONE"CODE : GO TO 20',
        ),
        ("cpc", '10 |TAPE:loaded=1:LOAD"!",&9000:RUN"', '10 :loaded=1:LOAD"ONE",&9000:RUN"TWO"'),
        ("cpc", '10 LOAD"!one":LOAD"two"', '10 LOAD"!one":LOAD"two"'),
    ],
)
def test_a_tapes_loader_asks_a_disk_for_each_file_by_name(machine, before, after):
    assert listed(to_disk(machine, basic(machine, before), code("one"), code("two", 0xA000))) == after


def test_the_first_program_of_a_plus_3_disk_is_the_one_that_its_loader_starts():
    loader, told = basic("zx", '5 STOP; 10 LOAD ""', line=10), []
    game = basic("zx", '10 LOAD "" DATA a$(): LOAD ""SCREEN$', line=10)
    array = File("words", b"\1\2\0ab", FileType.STRINGS)
    disk = to_disk("zx", loader, game, array, code("GAME", 16384, noise(6912)), tell=told.append)
    assert names(disk) == ["DISK", "GAME", "WORDS", "GAME2"] and disk.files[0].exec == 10
    assert [listed(disk, n) for n in (0, 1)] == [
        '5 STOP; 10 LOAD "GAME"',
        '10 LOAD "WORDS" DATA a$(): LOAD "GAME2"SCREEN$',
    ]
    assert {'DISK, line 10: LOAD "" is now LOAD "GAME"', 'to start it, type LOAD "DISK"'} < set(told)


def test_each_program_of_a_tape_gets_its_own_files():
    loader = text('10 BLOAD"CAS:",R')
    disk = to_disk("msx", loader, code("A"), loader, code("A", data=b"other"))
    assert [listed(disk, n) for n in (0, 2)] == ['10 BLOAD"A",R', '10 BLOAD"A2",R'] and disk.files[3].data == b"other"


def test_cload_becomes_load_and_an_open_file_is_found():
    disk = to_disk(
        "msx", text('10 OPEN"CAS:"FORINPUTAS1:OPEN"GRP:"AS2:CLOAD'), text("Hello", "WORDS"), basic("msx", "1 END", "B")
    )
    assert listed(disk) == '10 OPEN"WORDS"FORINPUTAS1:OPEN"GRP:"AS2:LOAD"B"'


def test_every_other_byte_stays():
    """A number with a hidden value, the variables, and what running has left in a CPC's line."""
    program = basic("zx", '10 LOAD ""CODE 0{=36864}; 20 PRINT 1{=2}')
    program = replace(program, data=program.data + b"\x61\0\0\5\0\0")
    moved = to_disk("zx", program, code("A")).files[0]
    assert moved.data == program.data.replace(b'""', b'"A"').replace(b"\0\x0a\x0c", b"\0\x0a\x0d")
    assert moved.data[moved.variables :] == b"\x61\0\0\5\0\0"
    program = basic("cpc", '10 LOAD"!"; 20 a=1:GOTO 30; 30 END')
    has_run = program.data.replace(b"\x0d\0\0\xe1", b"\x0d\5\0\xe1").replace(b"\x1e\x1e\0", b"\x1d\x89\x01")
    moved = to_disk("cpc", replace(program, data=has_run), code("LONGER")).files[0]
    assert moved.data == basic("cpc", '10 LOAD"LONGER"; 20 a=1:GOTO 30; 30 END').data.replace(b"\0\0\xe1", b"\5\0\xe1")


def test_a_protected_program_stays_protected():
    program = replace(basic("cpc", '10 RUN"'), type=FileType.PROTECTED)
    disk = to_disk("cpc", program, code("A"))
    back = loaders.as_tape(disk)
    assert [(image.files[0].type, listed(image)) for image in (disk, back)] == [
        ("protected", '10 RUN"A"'),
        ("protected", '10 RUN"!A"'),
    ]


@pytest.mark.parametrize(
    ("machine", "starter", "before", "after", "order"),
    [
        (
            "cpc",
            "DISC.BAS",
            '10 |DISC:LOAD"a:two":RUN"one',
            '10 :LOAD"!TWO.BIN":RUN"!ONE.BIN"',
            "DISC.BAS TWO.BIN ONE.BIN",
        ),
        (
            "msx",
            "AUTOEXEC.BAS",
            '10 BLOAD"A:two.bin":BLOAD"ONE.BIN",R',
            '10 BLOAD"CAS:TWO":BLOAD"CAS:ONE",R',
            "AUTOEX TWO ONE",
        ),
        (
            "zx",
            "DISK",
            '10 LOAD "a:two.bin"CODE : LOAD "one.bin"CODE',
            '10 LOAD "TWO.BIN"CODE : LOAD "ONE.BIN"CODE',
            "DISK TWO.BIN ONE.BIN",
        ),
    ],
)
def test_a_disks_files_go_on_the_tape_in_the_order_that_its_starter_asks(machine, starter, before, after, order):
    files = code("ONE.BIN"), basic(machine, "10 REM", "OTHER"), code("TWO.BIN", 0xA000), basic(machine, before, starter)
    tape = to_tape(machine, *files)
    assert (listed(tape), names(tape)) == (after, [*order.split(), "OTHER"])


def test_a_file_that_is_loaded_twice_is_on_the_tape_twice():
    tape = to_tape("cpc", basic("cpc", '10 LOAD"A":LOAD"B":LOAD"A"'), code("A"), code("B"))
    assert names(tape) == ["GAME", "A", "B", "A"]


def test_an_msx_starts_a_program_from_a_tape_as_text_and_tells_long_names_apart():
    menu = basic("msx", '10 IF A THEN RUN"LEVEL01A.BAS" ELSE RUN"LEVEL01B.BAS"', "MENU.BAS")
    levels = [basic("msx", f'10 PRINT"ñ";{n}:RUN"MENU.BAS"', f"LEVEL01{name}.BAS") for n, name in enumerate("AB")]
    tape = to_tape("msx", menu, *levels, tell=(told := []).append)
    assert listed(tape) == '10 IF A THEN RUN"CAS:LEVEL0" ELSE RUN"CAS:LEVEL2"'
    assert (tape.files[2].name, tape.files[2].data) == ("LEVEL2", b'10 PRINT"\xa4";1:RUN"CAS:MENU"\r\n')
    assert 'to start it, type RUN"CAS:"' in told and any("rewind" in line for line in told)


def test_an_msx_picture_becomes_code_that_spares_what_is_in_memory():
    picture = MsxScreen(noise(0x3800)).to_file("PIC", on_disk=True)
    loader = basic("msx", '10 BLOAD"A.BIN":SCREEN2:BLOAD"PIC.SC2",S')
    tape = to_tape("msx", loader, picture, code("A.BIN", 0xC800))
    assert listed(tape) == '10 BLOAD"CAS:A":SCREEN2:BLOAD"CAS:PIC",R'
    made = tape.files[2]
    assert made.load + len(made.data) == 0xC800 and made.data[12:] == picture.data
    # LD HL,its data; LD DE,0; LD BC,3800h; JP LDIRVM
    assert made.data[:12] == b"\x21" + (made.exec + 12).to_bytes(2, "little") + bytes.fromhex("110000 010038 C35C00")
    alone = to_tape("msx", picture).files[0]
    assert loaders.load_command(alone).startswith('SCREEN 2:BLOAD"CAS:",R') and loaders.screen(alone) == loaders.screen(
        picture
    )


READS_TAPE = b"\xf3\xcd\xe1\x00\xc9"


@pytest.mark.parametrize(
    ("move", "machine", "program", "files", "cause"),
    [
        (to_disk, "msx", '10 A$="CAS:":BLOAD A$,R', [code("A")], "BLOAD A\\$,R works out the name"),
        (to_disk, "zx", '10 LOAD a$+"1"CODE', [code("A")], '"1"CODE works out the name'),
        (to_tape, "cpc", '10 RUN"LEVEL"+n$', [code("LEVEL1")], 'RUN"LEVEL".n. works out the name'),
        (to_disk, "msx", '10 BLOAD"CAS:",R', [code("A", data=READS_TAPE), code("B")], "A has a loader in machine code"),
        (to_disk, "zx", '10 LOAD ""CODE : RANDOMIZE USR 36864', [code("A"), code("B")], "no line of BASIC loads B"),
        (to_disk, "msx", '10 BLOAD"CAS:"', [code("A", 0x8000), code("B")], "loads A over the program itself"),
        (to_disk, "zx", '10 FOR i=1 TO 2: LOAD ""CODE : NEXT i', [code("A"), code("B")], "in a loop"),
        (to_disk, "cpc", '10 IF a THEN LOAD"" ELSE LOAD""', [code("A"), code("B")], "depends on what ran before"),
        (to_disk, "msx", '10 BLOAD"CAS:",R', [code("A", 0xF000)], "the disk system"),
        (to_disk, "msx", '10 CLEAR 200,&HF300:BLOAD"CAS:"', [code("A")], "the disk system"),
        (to_disk, "zx", '10 LOAD ""CODE 23296', [code("A")], "a \\+3 needs 23296"),
        (to_disk, "cpc", '10 LOAD"",&A800', [code("A")], "AMSDOS works at"),
        (to_disk, "cpc", "10 MEMORY &A9FF", [], "AMSDOS starts at"),
        (to_disk, "zx", '10 LOAD ""CODE : RANDOMIZE USR 23790; 20 REM abcdefghijklmnopq', [code("A")], "would move"),
        (to_disk, "zx", '10 LOAD ""CODE; 20 REM {01}{00}{1B}{11}{00}', [code("A")], "would move the machine code"),
        (to_tape, "cpc", "10 |CPM", [], "CPM needs the disk itself"),
        (to_tape, "msx", '10 BLOAD"A",R', [code("A", data=b"\x3a\x42\xf3")], "the disk system's variables"),
        (to_tape, "msx", '10 CLEAR 9,&HA000:BLOAD"A",S', [code("A", 0, noise(0x3800))], "has no 14,348 bytes free"),
    ],
)
def test_what_cannot_be_made_to_run_is_a_loss_and_then_is_copied_as_it_is(
    move, machine, program, files, cause, without_simulator
):
    files = [basic(machine, program), *files]
    with pytest.raises(LossRefusedError, match=f"GAME(, line 10)?: it would not run from a .*{cause}"):
        move(machine, *files)
    copy = move(machine, *files, allow_loss=True)
    assert [(file.name, file.data) for file in copy.files] == [(file.name, file.data) for file in files]


@pytest.mark.parametrize("machine", list(Machine))
def test_every_keyword_has_one_class(machine):
    table, rules = (import_module(f"loaders.machines.{machine}.{name}") for name in ("basic", "moving"))
    words = {*table.KEYWORDS.values(), *getattr(table, "FUNCTIONS", {}).values()}
    assert {word for word in rules.KEYWORDS if not word.startswith("|")} == words


@pytest.mark.parametrize(
    ("move", "machine", "program", "files", "cause"),
    [
        (to_disk, "zx", '10 LOAD ""CODE; 20 INPUT a$: LOAD a$ DATA b()', [code("A")], "works out the name"),
        (to_disk, "zx", '10 LOAD ""CODE; 30 LOAD "gone"CODE', [code("A")], "asks for gone, which is not there"),
        (to_disk, "zx", '10 LOAD "hi-score"CODE; 20 SAVE "hi-score"CODE 1,2', [code("hi-score")], "needs the tape"),
        (to_disk, "zx", '10 FOR i=1 TO 2: LOAD "L"CODE : NEXT i', [code("L"), code("L", data=b"2")], "in a loop"),
        (to_disk, "zx", "10 POKE 23388,19", [], "POKE 23388,19 uses an address"),
        (to_disk, "zx", "10 OUT 32765,19", [], "may page memory"),
        (to_disk, "zx", "10 FOR a=23296 TO 23299: POKE a,0: NEXT a", [], "POKE a,0 may use 23296"),
        (to_disk, "zx", '10 PRINT "{UDG T}"', [], "as SPECTRUM and PLAY"),
        (to_disk, "zx", "10 RANDOMIZE USR 1366", [], "uses an address"),
        (to_disk, "zx", "10 DATA 62,255,55,205,86,5", [], "a loader in machine code"),
        (to_disk, "zx", '10 LOAD ""CODE', [code("A", data=b"\x01\xfd\x7f")], "A pages memory"),
        (to_disk, "zx", '10 LOAD ""CODE', [code("A", 65340)], "a \\+3 needs 65303"),
        (to_disk, "zx", '10 CLEAR 23900: LOAD ""CODE', [code("A")], "no room"),
        (to_disk, "zx", '10 LOAD ""CODE : PRINT USR 36864: CLS', [code("A", data=b"\xed\x47\xed\x5e")], "interrupts"),
        (to_disk, "zx", '10 LOAD ""CODE 23755', [code("A")], "over the program itself"),
        (to_disk, "msx", "10 DIM A(50,60)", [], "more than a disk system leaves"),
        (to_disk, "msx", "10 N=3200:DIM A(N)", [], "more than a disk system leaves"),
        (to_disk, "msx", "10 INPUT N:DIM A(N)", [], "works out an array's size"),
        (to_disk, "cpc", "10 DIM a(8550)", [], "more than a disk system leaves"),
        (to_disk, "cpc", "10 SYMBOL AFTER 32:MEMORY 41999", [], "more memory than AMSDOS leaves"),
        (to_disk, "zx", "10 FOR c=144 TO 164: PRINT CHR$ c: NEXT c", [], "as SPECTRUM and PLAY"),
        (to_disk, "zx", "10 LPRINT 1", [], "may not do the same"),
        (to_tape, "zx", '10 LOAD "A"CODE', [code("A", data=b"\x01\xfd\x1f")], "as only a \\+3 can"),
        (to_disk, "cpc", "10 DATA CD,A1,BC", [], "a loader in machine code"),
        (to_tape, "msx", "10 FILES", [], "FILES needs the disk"),
        (to_tape, "msx", "10 ON A GOSUB 30:END; 30 IF A THEN FIELD#1,9 AS A$", [], "FIELD.* needs the disk"),
        (to_tape, "msx", "10 _TURBO ON", [], "may not do the same"),
        (to_tape, "cpc", "10 END; 20 CAT", [], "CAT needs the disk"),
        (to_tape, "cpc", "10 |SPRITE,1", [], "may not do the same"),
        (to_tape, "cpc", '10 RUN"A"', [code("A", data=b"\x01\x7e\xfb")], "works the disk drive"),
    ],
)
def test_what_is_not_understood_is_refused(move, machine, program, files, cause, without_simulator):
    with pytest.raises(LossRefusedError, match=f"GAME(, line .0)?: it would not run from a .*{cause}"):
        move(machine, basic(machine, program), *files)


@pytest.mark.parametrize(
    ("machine", "program"),
    [
        ("zx", '10 POKE 23658,8: POKE USR "a"+i,9: OUT 254,1: LET cat=1: PRINT "SAVE": REM SAVE'),
        ("msx", '10 MAXFILES=2:OPEN"GRP:"AS1:PUTSPRITE0,(1,1):POKE&HF3DB,0:OUT&H99,0:RUN10:DATA KILL'),
        ("cpc", '10 OPENOUT"d":MEMORY 9999:CLOSEOUT:catalan=1:OUT &BC00,1:CALL &BB18:RUN 10\'CAT'),
    ],
)
def test_the_harmless_forms_of_a_keyword_are_moved(machine, program):
    file = basic(machine, program)
    assert to_disk(machine, file).files[0].data == to_tape(machine, file).files[0].data == file.data


@pytest.mark.parametrize(
    ("move", "machine", "files", "cause"),
    [
        (to_disk, "msx", [code("A", 0xF000)], "the disk system"),
        (to_disk, "cpc", [code("A", 0xA800)], "AMSDOS works at"),
        (to_disk, "msx", [code("A", data=READS_TAPE)], "a loader in machine code"),
        (to_tape, "cpc", [code("A"), File("A.1", noise(99), load=0x4000)], "no line of BASIC loads A.1"),
    ],
)
def test_code_is_checked_where_there_is_no_basic(move, machine, files, cause):
    with pytest.raises(LossRefusedError, match=f"A: it would not run from a .*{cause}"):
        move(machine, *files)


def test_a_text_that_is_opened_is_data_even_if_it_starts_with_a_number():
    program = basic("msx", '10 OPEN"FRUIT"FORINPUTAS1:BLOAD"A"')
    assert names(to_tape("msx", program, code("A"), text("10 apples", "FRUIT"))) == ["GAME", "FRUIT", "A"]


@pytest.mark.parametrize("move", [loaders.as_tape, loaders.as_disk])
@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("10 PRINT USR 23872; 20 REM abcdefgh", "uses an address that depends on the medium"),
        ("10 CLS; #tail: CD133D", "a loader in machine code"),
        ('10 RANDOMIZE USR 15619: REM :{RUN}"NEXT"', "has no line to start at"),
    ],
)
def test_what_only_tr_dos_runs_is_refused(move, program, cause):
    files = [basic("zx", program, "boot", line=10), basic("zx", "10 CLS", "NEXT")]
    with pytest.raises(LossRefusedError, match=cause):
        move(loaders.pack_disk(files, "zx", layout="trdos"), **({"layout": "plus3"} if move is loaders.as_disk else {}))


def test_only_some_files():
    files = [text('10 BLOAD"A"'), code("A"), File("COMMAND.COM", b"\0\x1a\1", FileType.DATA)]
    assert names(to_tape("msx", *files, files=["game", "#2"])) == ["GAME", "A"]
    with pytest.raises(LossRefusedError, match=r'line 10: .* BLOAD"A" loads A, which is left out'):
        to_tape("msx", *files, files=["GAME"])
    with pytest.raises(loaders.LoaderError, match="no file named B; its files are: GAME, A"):
        to_tape("msx", *files, files=["B"])
    small = loaders.as_disk(loaders.pack_disk(files, layout="msx-720"), files=["A"])
    assert (names(small), small.layout) == (["A"], "msx-720")


@pytest.mark.parametrize("format", ["cdt", "pzx", "csw"])
def test_some_files_of_a_tape_keep_their_speed(format):
    tape = loaders.read(loaders.to_bytes(loaders.pack_tape(map(code, "ABC"), "cpc", baud=2000), format))
    picked = loaders.as_tape(tape, files=["C", "A"])
    assert names(picked) == ["A", "C"] and not picked.faults
    assert picked.records[0].one == pytest.approx(tape.records[0].one, rel=0.02)


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("low", [False, True])
@pytest.mark.parametrize("kind", [MsxScreen, SpectrumScreen, CpcScreen])
def test_our_own_loader_moves_both_ways(kind, low, on_disk):
    """A CPC's low code is loaded by a routine in DATA lines, which must come out as the other medium's own."""
    machine = kind.MACHINE
    files = [code("PART.BIN", 0x200 if low and machine is Machine.CPC else 0x9000 + 0x3800 * (machine is Machine.MSX))]
    files += [basic(machine, "10 PRINT 1", "MAIN.BAS")] * (not low)
    packed = loaders.with_loader(files, machine, screen=kind(noise(kind.SIZE)), on_disk=on_disk)
    moved = (to_tape if on_disk else to_disk)(machine, *packed)
    assert len(moved.files) == len(packed) and moved.files[2].data == files[0].data
    name = moved.files[2].name
    assert (name.encode().hex(",").upper() if low and machine is Machine.CPC else f'{name}"') in listed(moved)
    assert "POKE 23740" not in listed(moved)


@given(st.sampled_from(list(Machine)), st.booleans(), st.data())
def test_any_bytes_in_a_program_give_a_result_or_a_refusal(machine, on_disk, data):
    lines = {
        Machine.MSX: '10 CLEAR 9,&HC000:GOSUB 30:IF A THEN 10 ELSE BLOAD"A",S,1; 30 FOR I=1 TO 2:RUN"GAME":NEXT',
        Machine.SPECTRUM: '10 GO SUB 30: LOAD "A"CODE 1; 30 RANDOMIZE USR 15619: REM :{RUN}"A"{CODE}',
        Machine.CPC: '10 FOR a=&BE80 TO &BE81:MEMORY 9:CALL &BE80:LOAD"A",1; 30 DATA D5,C; 40 CHAIN"GAME"',
    }
    program = basic(machine, lines[machine])
    changed = bytearray(program.data)
    for at, value in data.draw(st.lists(st.tuples(st.integers(0, len(changed) - 1), st.integers(0, 255)), max_size=3)):
        changed[at] = value
    files = replace(program, data=bytes(changed)), code("A")
    assert len((to_tape if on_disk else to_disk)(machine, *files, allow_loss=True).files) >= 1
