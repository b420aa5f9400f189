"""BASIC from text and back. The bytes here are what the real firmware stored; scripts.real_firmware.basic asks it."""

from struct import pack

import pytest
from hypothesis import given
from hypothesis import strategies as st

import loaders
from loaders import File, FileType, FormatError, Machine, OptionError
from tests.tools import saved, tool


def program(machine, *lines, extra=0):
    """Numbered lines of tokens as the machine holds them. The second line's length or link is out by `extra`."""
    data = b""
    for index, (number, body) in enumerate(lines):
        size = len(body) + extra * (index == 1)
        if machine == "spectrum":
            data += pack(">H", number) + pack("<H", size + 1) + body + b"\r"
        else:
            data += pack("<HH", size + 5 + (0x8001 + len(data)) * (machine == "msx"), number) + body + b"\0"
    return data + bytes(2 * (machine != "spectrum"))


def listed(machine, data, exact=False):
    warnings = []
    file = File("P", data, FileType.BASIC, machine=Machine(machine))
    return loaders.listing(file, exact=exact, warn=warnings.append), warnings


TYPED = {
    "msx": {
        "?a$;b%;c!:'Remark: print": "9141243b42253b43213a3a8fe652656d61726b3a207072696e74",
        "on x goto 10,20 , 30:a=40": "9520582089200e0a002c0e1400202c200e1e003a41ef0f28",
        "go to 10:go sub 20:go  to 30": "89200e0a003a474f205355422032303a474f2020d9200f1e",
        'data 1,abc,"x:y", print :print 1': "8420312c6162632c22783a79222c207072696e74203a912012",
        "total=1:format=2:printer=3:print1:to1=1": "d954414cef123a824d4154ef133a914552ef143a91123ad912ef12",
        "a=&hff+&HC000+&o17+&b101": "41ef0cff00f10c00c0f10b0f00f12642313031",
        "a=9+10+256+32767+32768+1.+0.0+00.5": (
            "41ef1af10f0af11c0001f11cff7ff11d45327680f11d41100000f11d00000000f11d40500000"
        ),
        "a=1 2+1e- 2+1d2+1%+1234567!": "41ef0f0cf11d3f100000f11f4310000000000000f112f11d47123457",
        "a=1.23456789012345678+99999999999999999": "41ef1f4112345678901235f11f5210000000000000",
        "call music(1):call  print a1:_turbo on(1)": (
            "ca204d555349432812293aca20205052494e542041313a5f545552424f204f4e281229"
        ),
    },
    "cpc": {
        "?a$;b%;c!:'Remark: print": "bf030000e13b020000e23b040000e30101c052656d61726b3a207072696e74",
        "on x goto 10,20 , 30:a=40": "b2200d0000f820a0201e0a002c1e1400202c201e1e00010d0000e1ef1928",
        "go to 10:go sub 20:go  to 30": "a0201e0a00019f201e140001a0201e1e00",
        "on  error go to 0:on  break stop:on sq(1) gosub 10": "b401b320ce01b5280f29209f201e0a00",
        'data 1,abc,"x:y", print :print 1': "8c20312c6162632c22783a79222c207072696e742001bf200f",
        "def fna(x)=x*2": "8d20e40d0000e1280d0000f829ef0d0000f8f610",
        "total=1:print1": "0d0000746f7461ecef0f010d00007072696e74b1",
        "a=&hff+&ffff+&x101": "0d0000e1ef1cff00f41cfffff41b0500",
        "a=9+10+256+32768+1.+0.0+1e- 2": (
            "0d0000e1ef17f4190af41a0001f41f0000000090f41f0000000081f41f0000002800f41f3d0ad7237a"
        ),
        "print 1.658969e-27;8.22366255503759e17": "bf201f87e36f03283b1f0a1c9a36bc",
        "|disc:|era,@a$": "7c00444953c3017c004552c12c40030000e1",
        "fill 12,3": "dd20190c2c11",
        "mask=cursor": "0d00006d6173ebef0d0000637572736ff2",
    },
    "spectrum": {
        "goto 10: go sub 20: GO TO 40": "ec31300e00000a00003aed32300e00001400003aec34300e0000280000",
        "if a<=1 then let total=int (rnd*10)+pi": "fa61c7310e0000010000cbf1746f74616c3dba28a52a31300e00000a0000292ba7",
        "print bin 101;bin ": "f5c43130310e00000500003bc40e0000000000",
        'next i: rem print 1: "a': "f3693aea7072696e7420313a202261",
        'close #4: load ""screen$': "d4340e00000400003aef2222aa",
        'play "a": spectrum': "a42261223aa3",
        "print 65536;1.0;0.5;1e3": (
            "f536353533360e91000000003b312e300e00000100003b302e350e7f7fffffff3b3165330e0000e80300"
        ),
        "print 10e-1;1e-38;1e38": "f53130652d310e81000000003b31652d33380e0259c7dcec3b316533380eff16769951",
        "let a = 1 + 2 : print a": "f161203d2031200e00000100002b2032200e00000200003af561",
    },
}


@pytest.mark.parametrize(("machine", "line"), [(machine, line) for machine in TYPED for line in TYPED[machine]])
def test_a_line_is_stored_as_the_firmware_stores_it(machine, line):
    data = program(machine, (10, bytes.fromhex(TYPED[machine][line])))
    assert loaders.tokenise(f"10 {line}", machine).data == data
    assert loaders.tokenise(listed(machine, data, exact=True)[0], machine).data == data


@pytest.mark.parametrize(
    ("machine", "typed", "shown"),
    [
        ("cpc", "1e-5;1e-9;1.5e-9;1.5e-8;1.23456789e-2", "0.00001;0.000000001;1.5E-09;0.000000015;1.23456789E-02"),
        ("cpc", "1.5e8;1e9;8.25e-36;6.203940903e6;0.0", "150000000;1E+09;8.25000001E-36;6203940.91;0"),
        ("msx", "0.002;0.03301;1.23456789e-5;81286;14583102", "2E-03;.03301;1.23456789E-05;81286!;14583102#"),
    ],
)
def test_numbers_list_as_the_firmware_lists_them(machine, typed, shown):
    assert loaders.listing(loaders.tokenise(f"10 print {typed}", machine)) == f"10 PRINT {shown}\n"


def test_listbasic_reads_what_we_tokenise():
    text = '10 def fn a(x,y$)=x+len y$\n20 if fn a(1,"b")>=.5 then goto 10\n30 let new=bin 101: print at 1,2;new\n'
    tape = loaders.pack_tape([loaders.tokenise(text, "zx", name="p", line=20)])
    assert tape.files[0].exec == 20 and tape.files[0].data.count(b"\x0e" + bytes(5)) == 2
    assert "".join(tool("listbasic", saved("p.tap", loaders.to_bytes(tape, "tap"))).decode().split()) == (
        '10DEFFNa(x,y$)=x+LENy$20IFFNa(1,"b")>=.5THENGOTO1030LETnew=BIN101:PRINTAT1,2;new'
    )


@pytest.mark.parametrize("machine", Machine)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_line_ends_and_encoding(machine, end, encoding):
    text, warnings = end.join(["# A comment.", ' 10\tPrint "£"', "", "20 stop"]), []
    file = loaders.tokenise(text.encode(encoding), machine, warn=warnings.append)
    assert loaders.listing(file) == '10 PRINT "£"\n20 STOP\n'
    assert not warnings


def test_a_text_that_the_machine_saved_keeps_its_codes():
    assert b'"\xa4\xa1"' in loaders.tokenise(b'10 PRINT"\xa4\xa1"\r\n\x1a\x1a\0', "msx").data


@pytest.mark.parametrize(
    ("machine", "text", "raw"),
    [
        ("spectrum", "{INK 2}{at 1,13}{UDG A}{udg u}{PRINT}{7f}▚£", "1002 16010d 90 a4 f5 7f 86 60"),
        ("spectrum", r"\a\U\::\ '\. \*\\\{65}\{0x0d}`\z{x}", "90 a4 8f 81 88 7f 5c 41 0d 60 5c7a 7b787d"),
        ("msx", "{01}Añ{7B}0C}", "0141 a4 7b30437d"),
        ("cpc", "{0C}{F8}£{A0}^\\a", "0c f8 a3 a0 5e 5c61"),
    ],
)
def test_escapes(machine, text, raw):
    file = loaders.tokenise(f'10 PRINT "{text}"', machine)
    assert b'"' + bytes.fromhex(raw) + b'"' in file.data
    assert loaders.tokenise(loaders.listing(file), machine) == file


@pytest.mark.parametrize(
    ("machine", "text", "message"),
    [
        *((machine, "20 CLS\n\n  10 CLS", "line 3, column 3: .* out of order") for machine in Machine),
        *((machine, "10 CLS\r10 CLS", "line 2, column 1: .* repeated") for machine in Machine),
        *((machine, '10 PRINT "{0C}€"', "line 1, column 15: the machine has no character €") for machine in Machine),
        *((machine, "10 PRINT 1;1E99", "line 1, column 12: the number is out of range") for machine in Machine),
        *((machine, "PRINT", "line 1, column 1: a line must start with its number") for machine in Machine),
        *((machine, "\n", "the text has no line") for machine in Machine),
        *((machine, "9" * 5000 + " CLS", "line 1, column 1: .* out of range") for machine in Machine),
        *(
            (machine, "10 REM " + "x" * 249, "line 1, column 256: the line is too long by 1")
            for machine in ("msx", "cpc")
        ),
        ("spectrum", "10 REM " + "x" * 50_000, "line 1, column 1: the program is too long"),
        ("spectrum", "10000 CLS", "line 1, column 1: the line number is out of range"),
        ("spectrum", "1 PRINT BIN " + "1" * 17, "line 1, column 13: the number is out of range"),
        ("spectrum", '1 PRINT "{UDG Z}"', "line 1, column 10: the user graphics"),
        ("spectrum", '1 PRINT "{AT 1}"', "line 1, column 10: write this as {AT N,N}"),
        ("spectrum", b"1 REM \xff", "line 1, column 7: the machine has no character"),
        ("spectrum", b"1 REM \x81", "it is not text in UTF-8"),
        ("msx", "1 GOTO 65530", "line 1, column 8: the line number is out of range"),
        ("msx", "1 A=&H10000", "line 1, column 5: the number is out of range"),
        ("msx", '1 A$="{00}"', "line 1, column 7: a zero would end the line"),
        ("msx", "1 AÑO=1", "line 1, column 4: this character can only be in a string"),
        ("cpc", "0 CLS", "line 1, column 1: the line number 0 is out of range"),
        ("cpc", '1 PRINT "é"', "line 1, column 10: the machine has no character é"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_names_its_place(machine, text, message):
    with pytest.raises(FormatError, match=f"^p.bas: {message}"):
        loaders.tokenise(text, machine, name="p.bas")


def test_only_the_spectrum_starts_at_a_line():
    for machine, line in (("msx", 10), ("cpc", 10), ("spectrum", 10_000)):
        with pytest.raises(OptionError):
            loaders.tokenise("10 CLS", machine, line=line)


def test_what_a_spectrum_would_not_run_is_told():
    warnings = []
    loaders.tokenise('10 a=1\n20 LET ink=2\n30\n40 PRINT "a', "spectrum", line=50, warn=warnings.append)
    places = ["line 1, column 4", "line 2, column 8", "line 3, column 3", "line 4, column 10"]
    assert [warning.split(":")[0] for warning in warnings[:4]] == places and "line 50" in warnings[4]


@pytest.mark.parametrize(
    ("machine", "body", "plain", "exact"),
    [
        ("spectrum", b"\xf9\xc00\x0e\0\0\xd0\x5c\0", "RANDOMIZE USR 0{=23760}", None),
        ("spectrum", b"\xf1ink=\xa7", "LET {69}nk=PI", None),
        ("spectrum", b"\xf5.5\x0e\x80\0\0\0\0", "PRINT .5", "PRINT .5{=0.5}"),
        ("cpc", b"\xad\x0f", "MODE 1", "MODE{|}1"),
        ("cpc", b"\xbf \x1f\xa2\xda\x0f\x49\x82", "PRINT 3.14159265", "PRINT 3.1415926535"),
        ("msx", b"\x91\x1f\x52\x10" + bytes(6), "PRINT1E+17", "PRINT1D+17"),
    ],
)
def test_a_plain_listing_says_when_it_is_not_exact(machine, body, plain, exact):
    data = program(machine, (10, body))
    warning = "line 10 would not tokenise back as stored, except from an exact listing"
    assert listed(machine, data) == (f"10 {plain}\n", [warning] * bool(exact))
    assert listed(machine, data, exact=True) == (f"10 {exact or plain}\n", [])


@given(
    st.sampled_from(Machine), st.lists(st.tuples(st.integers(0, 9999), st.binary(max_size=30)), min_size=1, max_size=3)
)
def test_an_exact_listing_of_any_bytes_survives(machine, lines):
    text, warnings = listed(machine, program(machine, *lines), exact=True)
    if not warnings:
        assert listed(machine, loaders.tokenise(text, machine).data, exact=True) == (text, [])


@given(
    st.sampled_from(Machine),
    st.binary(max_size=40).map(lambda raw: raw.translate(None, b'\0"\r\x10\x11\x12\x13\x14\x15\x16\x17')),
)
def test_any_string_comes_back_from_a_plain_listing(machine, raw):
    data = program(machine, (1, b'"' + raw + b'"'))
    assert loaders.tokenise(listed(machine, data)[0], machine).data == data


@given(
    st.sampled_from(Machine),
    st.lists(st.sampled_from([*'019.eE+ "&h:a${}\\|!%(', "{0E}", "{00}", "bin", "def fn", "go to"])),
)
def test_any_text_is_tokenised_or_refused(machine, words):
    try:
        assert loaders.tokenise("1 :" + "".join(words), machine).data
    except FormatError as error:
        assert str(error).startswith("line 1, column ")


@pytest.mark.parametrize(("machine", "token"), [("spectrum", b"\xf5"), ("msx", b"\x91 "), ("cpc", b"\xbf ")])
@pytest.mark.parametrize("extra", [-4, -1, 1, 3, "the next line", 20_000])
def test_a_false_length_loses_no_line(machine, token, extra):
    lines = [(5, token + b'"NORTE"'), (15, token + b'"SUR Y ESTE"'), (25, token + b'"OESTE"')]
    extra = len(lines[2][1]) + 5 if extra == "the next line" else extra
    text, warnings = listed(machine, program(machine, *lines, extra=extra))
    assert text == '5 PRINT "NORTE"\n15 PRINT "SUR Y ESTE"\n25 PRINT "OESTE"\n'
    assert len(warnings) == 1 and warnings[0].startswith("line 15 ") and "length" in warnings[0]


@pytest.mark.parametrize("machine", Machine)
def test_a_cut_program_lists_as_far_as_it_goes(machine):
    text, warnings = listed(machine, loaders.tokenise('10 CLS\n20 PRINT "ABCDEFGHIJ"', machine).data[:-7])
    assert text.startswith('10 CLS\n20 PRINT "ABCD') and warnings[0].startswith("line 20 ")


def test_what_running_leaves_is_not_listed():
    ran = program("cpc", (10, b"\x0b\x05\0\xe1\xef\x0f\x01\xa0 \x1d\x6f\x01"))
    assert listed("cpc", ran) == ("10 a=1:GOTO 10\n", [])
    text, warnings = listed("spectrum", program("spectrum", (10, b"\xfb")) + b"\x61\0\0\1\0\0")
    assert (text, warnings) == ("10 CLS\n", ["6 bytes of variables or code follow the program, and are not listed"])
