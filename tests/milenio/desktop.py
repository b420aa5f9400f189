"""A real display and a real sound server, for tests that run in real time."""

import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.tools import program


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "nothing happened"
        time.sleep(0.01)
    return result


def stall(seconds, *processes):
    """As a busy or sleeping computer does."""
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    for process in processes:
        process.send_signal(signal.SIGCONT)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def x_server():
    """Gives the value for DISPLAY."""
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"


@contextmanager
def pulseaudio(monkeypatch):
    """A server of the test's own, whose one card plays in real time to nowhere and records what it plays."""
    command = [program("pulseaudio"), "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no"]
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        for name in ("PULSE_RUNTIME_PATH", "PULSE_STATE_PATH", "XDG_CONFIG_HOME"):
            monkeypatch.setenv(name, folder)
        monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/socket")
        command += ["-L", "module-null-sink rate=44100 norewinds=1"]
        command += ["-L", f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket"]
        with running(command, stderr=subprocess.DEVNULL):
            until(Path(folder, "socket").exists)
            yield
