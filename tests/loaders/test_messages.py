"""One kind of message: its data, its Spanish, its grouping, and the remedies that a refusal offers."""

import ast
import io
import pickle
import re
import string

import pytest
from babel.messages.mofile import read_mo
from hypothesis import given
from hypothesis import strategies as st

import loaders
from loaders import Block, File, FileType, LossError, Message, Place, Tape, Text, Timing
from scripts.translations import catalogues, compiled
from tests.loaders import build as b
from tests.tools import MEDIA, ROOT, noise, saved

TURBO = Timing(pilot=1500, pilot_pulses=3000, sync=(400, 500), zero=400, one=800)


def program(name, text, machine="zx"):
    return loaders.tokenise(text, machine, name=name, line=10 if machine == "zx" else None)


def blocks_of(*files):
    tape = loaders.pack_tape(files, "zx")
    return [tape.block(number) for number in tape.order]


def refusal(image, format, **how):
    with pytest.raises(LossError) as caught:
        loaders.to_bytes(image, format, **how)
    return caught.value


def blanks(template):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(template) if name}


def english_in(text):
    """The plain strings among a text's values that read as words of ours, and so would stay English."""
    if not isinstance(text, Text):
        return [text] if isinstance(text, str) and re.search(r"\b(it|its|is|the|of|a|no) [a-z]", text) else []
    return [words for value in text.values.values() for words in english_in(value)]


def test_every_sentence_has_its_spanish_with_the_same_values_and_that_is_compiled():
    [(path, catalogue)] = catalogues()
    for message in filter(lambda message: message.id, catalogue):
        pairs = zip(message.id, message.string, strict=True) if message.pluralizable else [(message.id, message.string)]
        assert all(spanish and blanks(english) == blanks(spanish) for english, spanish in pairs), message.id
    kept, fresh = (
        read_mo(io.BytesIO(content)) for content in (path.with_suffix(".mo").read_bytes(), compiled(catalogue))
    )
    assert [(each.id, each.string) for each in kept][1:] == [(each.id, each.string) for each in fresh][1:]


def test_no_sentence_of_the_library_names_a_flag():
    trees = (ast.parse(path.read_text("utf-8")) for path in (ROOT / "loaders").rglob("*.py"))
    texts = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    assert [text for text in texts if isinstance(text, str) and re.search(r"(^| )--[a-z]", text)] == [
        "--map=map"  # This is no sentence, but an argument for the simulator.
    ]


@pytest.mark.parametrize("path", sorted(MEDIA.iterdir()), ids=lambda path: path.name)
@given(st.randoms(use_true_random=False))
def test_whatever_is_said_of_a_damaged_image_can_be_translated(path, random):
    content = bytearray(path.read_bytes()[: random.choice([60, 700, 9000, 20_000])])
    for _ in range(random.randrange(4)):
        content[random.randrange(len(content))] = random.randrange(256)
    try:
        image = loaders.read(bytes(content))
        said = [*image.faults, *image.warnings]
    except loaders.LoaderError as error:
        said = error.messages
    assert all(isinstance(message, Message) for message in said) and not any(map(english_in, said))


def test_a_fault_is_data_and_a_string_and_speaks_spanish():
    content = b.tap(b.header(b"GAME", 2000), b.flagged(255, noise(2000)))[:-500]
    first, second = loaders.read(content).faults
    assert first == "block 2 at offset 21: the file ends 500 bytes before the block does"
    assert (second.kind, second.place) == ("damage", Place(block=2, offset=21, file="GAME"))
    spanish = "bloque 2 en la posición 21: GAME: solo están 1.501 de sus 2.000 bytes"
    assert loaders.translated(pickle.loads(pickle.dumps(second)), "es") == spanish
    assert loaders.translated(second, "fr") == second


def test_braces_and_control_codes_in_a_name_stay_text():
    [fault] = loaders.read(b.tap(b.header(b"{0}\x1b{x}", 1), b"\xff\1\0")).faults
    assert all("{0}\\x1b{x}" in text for text in (fault, loaders.translated(fault, "es")))


def test_damage_comes_in_the_tapes_order_and_repeats_are_grouped():
    bad = b.flagged(255, noise(99))[:-1] + b"\0"
    faults = loaders.read(b.tzx(*[b.standard(bad)] * 5, b.jump(9), b.standard(bad)[:-9])).faults
    assert [fault.place.block for fault in faults] == [1, 2, 3, 4, 5, 6, 7, 7]
    first, *others = loaders.grouped(faults)
    assert first.endswith(" and 2 more: a file with no name: its checksum fails") and len(others) == 3


def test_an_exception_keeps_its_messages_and_remedies_between_processes():
    with pytest.raises(loaders.ExistsError) as caught:
        loaders.write(Tape.from_pulses([9]), saved("a.tzx", b""))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.remedies) == ("a.tzx: already exists", [("overwrite", True)])


def test_a_protected_loader_is_named_once_and_going_on_is_not_offered():
    pytest.importorskip("skoolkit")
    alkatraz = Timing(pilot=2165, pilot_pulses=6100, sync=(714, 714), zero=564, one=1129)
    levels = [Block.from_data(noise(3000, seed), alkatraz) for seed in range(5)]
    tape = Tape.from_blocks([*blocks_of(program("GAME", "10 RANDOMIZE USR 23800")), *levels], "zx")
    ran = ["its loader was run, and it did not load: BASIC stops with an error"]
    for format, more, remedies in (("tap", [], [("format", "tzx")]), ("dsk", ran, [("format", "wav")])):
        first, *others = (error := refusal(tape, format)).messages
        assert "uses Alkatraz, a protected loader" in first and "2 more" in first
        assert [message.sentence for message in others] == more
        assert error.remedies == remedies


@pytest.mark.parametrize("format", ["tap", "dsk"])
def test_the_programs_that_work_are_offered_and_do_work(format):
    dead = [*blocks_of(program("DEAD", "10 RANDOMIZE USR 23800")), Block.from_data(b"\xff" + noise(3000), TURBO)]
    whole = blocks_of(program("GOOD", '10 LOAD ""CODE'), File("GOOD", noise(99), load=40000), program("NEXT", "10 CLS"))
    tape = Tape.from_blocks([*dead, *whole], "zx")
    remedies = dict(refusal(tape, format).remedies)
    assert remedies["files"] == ("#3", "#4", "NEXT") and "allow_loss" not in remedies
    assert len(loaders.read(loaders.to_bytes(tape, format, files=remedies["files"])).files) == 3


def test_the_second_half_of_a_dead_program_is_not_offered():
    files = program("ONE", '10 LOAD ""'), program("TWO", "10 RANDOMIZE USR 23800")
    tape = Tape.from_blocks([*blocks_of(*files), Block.from_data(b"\xff" + noise(3000), TURBO)], "zx")
    assert refusal(tape, "tap").remedies == [("format", "tzx")]


def test_a_program_whose_code_names_a_file_is_not_offered_without_it():
    code, data = File("A.BIN", b"\xc9LEVELS.DAT", load=0x9000), File("LEVELS.DAT", noise(99), FileType.DATA)
    assert refusal(loaders.pack_disk([program("A.BAS", '10 BLOAD"A.BIN",R', "msx"), code, data]), "cas").remedies == []


def test_a_refusal_quotes_the_line_at_fault():
    files = program("A.BAS", '10 RUN"B.BAS"', "msx"), program("B.BAS", '20 CLS:KILL"X"', "msx")
    message, _ = refusal(loaders.pack_disk(files), "cas").messages
    assert (message.place.file, message.place.line) == ("B.BAS", 20) and 'KILL"X" needs the disk' in message.sentence


def test_a_file_of_the_wrong_kind_is_not_said_to_be_loaded_by_no_line():
    files = program("A.BAS", '10 DEFUSR=&H9000\n90 BLOAD"B.DAT"', "msx"), File("B.DAT", b"\xfe\0", FileType.DATA)
    assert 'line 90: it would not run from a tape: BLOAD"B.DAT" cannot load' in str(
        refusal(loaders.pack_disk(files), "cas")
    )


def test_files_that_do_not_fit_are_offered_a_larger_disk():
    files = [File(f"F{number}", noise(60_000, number), load=0x100) for number in range(4)]
    with pytest.raises(LossError) as caught:
        loaders.pack_disk(files, "zx")
    assert len(loaders.pack_disk(files, "zx", **dict(caught.value.remedies)).files) == 4


def test_the_command_line_spells_each_remedy(cli):
    files = program("A.BAS", '10 KILL"X"', "msx"), program("B.BAS", "10 CLS", "msx")
    saved("a.dsk", loaders.pack_disk(files).content)
    assert cli("convert", "a.dsk", "a.cas", status=1).err.endswith("can be converted, with --files B.BAS\n")
    assert cli("wav", "a.dsk", "-o", "a.wav", status=1).err.endswith("with convert --files B.BAS\n")
