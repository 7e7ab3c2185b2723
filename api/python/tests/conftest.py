"""These tests need skelwatchd on PATH, and the package installed."""

import socket
import subprocess
import time

import pytest


class Daemon:
    def __init__(self, state, flags):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.argv = ["skelwatchd", "--listen", self.address, "--http", "127.0.0.1:0", "--state-dir", state]
        self.argv += flags

    def start(self):
        self.process = subprocess.Popen(self.argv)

    def wait(self):
        deadline = time.monotonic() + 60
        host, port = self.address.split(":")
        while True:
            with socket.socket() as probe:
                if probe.connect_ex((host, int(port))) == 0:
                    return
            assert self.process.poll() is None and time.monotonic() < deadline
            time.sleep(0.02)

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def serve(tmp_path):
    daemons = []

    def start(*flags):
        daemons.append(daemon := Daemon(tmp_path / f"state-{len(daemons)}", flags))
        daemon.start()
        daemon.wait()
        return daemon

    yield start
    for daemon in daemons:
        daemon.kill()
