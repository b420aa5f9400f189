"""The command as a process: signals, standard streams that are closed or redirected, and Windows' ways with both."""

import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from argparse import Namespace
from contextlib import contextmanager
from pathlib import Path

import pytest

import loaders
from loaders import FormatError, OptionError, StorageError
from milenio.cli import paths
from milenio.cli.console import is_terminal
from tests.loaders import build as b
from tests.tools import MILENIO, noise, saved, tree

TAP = b.tap(b.header(b"game", 500), b.flagged(255, noise(500)))
unix = pytest.mark.skipif(os.name == "nt", reason="needs Unix's signals and shell")


def wait_for(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def started(*words, ignoring=None):
    def as_from_a_shell():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN if number == ignoring else signal.SIG_DFL)

    with subprocess.Popen([*MILENIO, *words], stderr=subprocess.PIPE, preexec_fn=as_from_a_shell) as process:
        try:
            yield process
        finally:
            process.kill()


def drafts():
    return list(Path().glob(".*.part"))


@unix
@pytest.mark.parametrize("names", ["SIGINT", "SIGTERM", "SIGHUP", "SIGHUP SIGTERM SIGHUP"])
@pytest.mark.parametrize("out", ["a.wav", "a.flac"])
def test_a_signal_leaves_the_old_file_and_no_draft(names, out):
    numbers = [getattr(signal, name) for name in names.split()]
    saved(out, b"old")
    with started("convert", *["msx-tape"] * 6, out, "--force", "--smooth") as process:
        wait_for(drafts, process)
        for number in numbers:
            process.send_signal(number)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode in ([130] if names == "SIGINT" else [-number for number in numbers])
    assert tree(".") == {out: b"old"}


@unix
def test_under_nohup_a_hangup_is_still_ignored():
    with started("wav", "msx-tape", "-o", "a.flac", ignoring=signal.SIGHUP) as process:
        wait_for(drafts, process)
        process.send_signal(signal.SIGHUP)
        assert process.wait(120) == 0
    assert list(tree(".")) == ["a.flac"]


@unix
def test_the_window_ends_on_sigterm():
    code = "from milenio.frontends.window import Window as W; f = W.frame; "
    code += "W.frame = lambda w, n: (f(w, n), n and open('shown', 'w').close()); import milenio.__main__"
    with subprocess.Popen([sys.executable, "-c", code, "play", "msx"], stderr=subprocess.PIPE) as process:
        try:
            wait_for(Path("shown").exists, process)
            process.terminate()
            assert (process.communicate(timeout=60)[1], process.returncode) == (b"", -signal.SIGTERM)
        finally:
            process.kill()


def test_no_signal_handler_is_left_behind(cli):
    before = [signal.getsignal(number) for number in signal.valid_signals()]
    cli("convert", saved("a.tap", TAP), "a.flac")
    assert [signal.getsignal(number) for number in signal.valid_signals()] == before


@pytest.fixture
def ctrl_c():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


def test_ctrl_c_gets_out_of_writing_flac(ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        loaders.write(loaders.read(TAP), "a.flac", progress=lambda *_: signal.raise_signal(signal.SIGINT))
    assert not tree(".")


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_ctrl_c_gets_out_of_reading_a_recording(ctrl_c, name):
    loaders.write(loaders.read(TAP), name)
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        loaders.read(name, progress=lambda *_: signal.raise_signal(signal.SIGINT))
    assert threading.active_count() == threads


def test_a_failing_disk_is_not_taken_for_the_end_of_a_recording(monkeypatch):
    class Failing(io.BytesIO):
        def read(self, size=-1):
            if 100_000 < self.tell() < 200_000:
                raise OSError(5, "Input/output error")
            return super().read(size)

    content = loaders.to_bytes(loaders.read(TAP), "wav")
    monkeypatch.setattr(Path, "open", lambda *_: Failing(content))
    with pytest.raises(StorageError, match=r"a\.wav: cannot read: Input/output error"):
        loaders.read("a.wav")


def test_no_descriptor_is_left_open_by_a_recording():
    def free():
        numbers = [os.open(os.devnull, os.O_RDONLY) for _ in range(8)]
        for number in numbers:
            os.close(number)
        return numbers

    loaders.write(loaders.read(TAP), "good.wav")
    before = free()
    assert loaders.read("good.wav").files[0].ok
    with pytest.raises(FormatError):
        loaders.read(saved("bad.wav", b"RIFF" + bytes(100)))
    assert free() == before


def shell(line, *program):
    command = ["sh", "-c", f'exec "$@" {line}', "sh", *(program or MILENIO)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout, done.stderr


@unix
@pytest.mark.parametrize(
    "line",
    ["info msx-tape", "list spectrum-tape", "wav msx-tape -o -", "--version", "--help", "play --text </dev/null"],
)
def test_results_for_a_closed_output_are_one_message(line):
    assert shell(f"{line} >&-") == (1, "", "milenio: standard output: it is closed\n")


@unix
@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_command_that_needs_no_stream_works_without_it(closed):
    loaders.write(loaders.read(TAP), "a.flac")
    assert shell(f"convert a.flac a.tap {closed}") == (0, "", "")
    assert Path("a.tap").read_bytes() == TAP


@unix
@pytest.mark.parametrize("closed", ["<&-", "0>/dev/null"])
def test_a_closed_input_is_an_empty_one(closed):
    assert shell(f"play --text {closed}") == (0, shell("play --text </dev/null")[1], "")


@unix
@pytest.mark.parametrize("closed", ["2>&-", "2</dev/null"])
def test_messages_that_nobody_hears_stay_out_of_the_results(closed):
    status, out, _ = shell(f"info --json missing msx-tape {closed}")
    assert (status, [json.loads(line)["ok"] for line in out.splitlines()]) == (1, [False, True])


@unix
def test_the_library_reads_a_recording_with_no_standard_error():
    loaders.write(loaders.read(TAP), "a.wav")
    code = "import loaders; print(loaders.read('a.wav').files[0].ok)"
    assert shell("2>&-", sys.executable, "-c", code) == (0, "True\n", "")


@pytest.mark.parametrize("line", ["info msx-tape", "list spectrum-tape", "play --text"])
def test_a_pipe_that_nobody_reads_is_quiet(line):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MILENIO, *line.split()], input=b"", stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_the_null_device_is_no_terminal():
    with Path(os.devnull).open("w") as null:
        assert not is_terminal(null)
        assert subprocess.run([*MILENIO, "wav", "cpc-tape", "-o", "-"], stdout=null).returncode == 0


def test_redirected_text_is_utf_8(monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    line = b"\0\x0a\4\0\xea\x8f\x7f\r"
    saved("ñ.tap", b.tap(b.header(b"art", len(line), 0, 10, len(line)), b.flagged(255, line)))
    assert "█©" in subprocess.check_output([*MILENIO, "list", "ñ.tap"]).decode()
    assert "ř.tap" in subprocess.run([*MILENIO, "list", "ř.tap"], capture_output=True).stderr.decode()
    typed = "2\nIñigo\n1\nAna\n1\n".encode()
    assert "IÑIGO" in subprocess.check_output([*MILENIO, "play", "--text", "--seed", "1"], input=typed).decode()


def test_wildcards_for_windows():
    Path("set [a]/folder.tap").mkdir(parents=True)
    for name in ("b.tap", "A [1].tap", "c.tzx", "bare"):
        saved(f"set [a]/{name}", TAP)

    def expanded(**given):
        paths.expand_wildcards(options := Namespace(**given))
        (value,) = vars(options).values()
        return [Path(name).name for name in ([value] if isinstance(value, str) else value)]

    assert expanded(sources=["set [a]/*.tap", "msx-tape", "*.cas"]) == ["A [1].tap", "b.tap", "msx-tape", "*.cas"]
    assert expanded(files=["*/*.*"]) == ["A [1].tap", "b.tap", "bare", "c.tzx"]
    assert expanded(source="set [a]/?.tzx") == ["c.tzx"]
    with pytest.raises(OptionError, match="2 files match"):
        expanded(source="*/*.tap")


def test_a_wildcard_works_from_the_systems_own_shell():
    saved("a.tap", TAP)
    saved("b.tap", TAP)
    subprocess.run(f'"{sys.executable}" -m milenio convert *.tap both.tzx', shell=True, check=True)
    assert loaders.to_bytes(loaders.read("both.tzx"), "tap") == TAP * 2
