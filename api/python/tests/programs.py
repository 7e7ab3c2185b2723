"""The other processes of a test."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# It bounds every wait, and only a failing test uses it up.
PATIENCE = 90

# What the installed command runs. Its estimator "square:create" is found in this folder.
CAMERA = [sys.executable, "-c", "import sys, skelwatch.capture.command as c; sys.exit(c.main())"]
HERE = Path(__file__).parent


def eventually(check):
    """Returns the check's first true result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def free_address():
    """Picks from below the kernel's range for outgoing connections, which could take a restarting server's port."""
    while True:
        port = random.randrange(10_000, 20_000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return f"127.0.0.1:{port}"


def listens(address):
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def run_camera(*arguments):
    command = [*CAMERA, *map(str, arguments)]
    return subprocess.run(command, cwd=HERE, capture_output=True, text=True, timeout=3 * PATIENCE)


class Program:
    """Runs until its test ends."""

    started = []

    def __init__(self, *argv):
        self.argv = [str(argument) for argument in argv]
        self._log = tempfile.NamedTemporaryFile("a")
        self.start()
        Program.started.append(self)

    def start(self):
        self.process = subprocess.Popen(self.argv, cwd=HERE, stdout=self._log, stderr=self._log)

    def log(self):
        return Path(self._log.name).read_text()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        self.process.kill()
        self.process.wait()
        print(self.argv, self.log()[-2000:], sep="\n")


class Daemon(Program):
    def __init__(self, state, flags):
        self.address = free_address()
        super().__init__("skelwatchd", "--listen", self.address, "--http=127.0.0.1:0", "--state-dir", state, *flags)

    def wait(self):
        eventually(lambda: listens(self.address) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
