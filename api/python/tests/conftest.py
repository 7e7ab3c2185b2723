"""These tests need the package installed, and our three programs and mediamtx on PATH.

Those of an estimator skip without it, and without the real videos in $SKELWATCH_SHARED/samples/video.
"""

import os
from pathlib import Path

import pytest
from programs import Daemon, Program

# Ultralytics would otherwise look for the internet, and report its use there.
os.environ["YOLO_OFFLINE"] = "true"


@pytest.fixture(autouse=True)
def end_programs():
    yield
    while Program.started:
        Program.started.pop().kill()


@pytest.fixture
def serve(tmp_path):
    def start(*flags):
        daemon = Daemon(tmp_path / f"state-{len(Program.started)}", flags)
        daemon.wait()
        return daemon

    return start


@pytest.fixture
def videos():
    folder = Path(os.environ.get("SKELWATCH_SHARED", "/nonexistent"), "samples", "video")
    if not folder.is_dir():
        pytest.skip("needs third-party videos, which are not part of the repository")
    return folder
