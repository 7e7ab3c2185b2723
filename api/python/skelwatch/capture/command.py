"""The entry point: a thread for each camera, until they have all ended or a signal comes."""

import logging
import signal
import sys
import threading
import time
import traceback
from importlib.util import find_spec
from typing import TYPE_CHECKING

from skelwatch.capture import CameraError
from skelwatch.capture.sources import is_live, redact
from skelwatch.problems import ProblemLog, logger

if TYPE_CHECKING:
    from skelwatch.capture.settings import Settings

# Seconds that the cameras get to end their streams after a signal.
_STOP_TIMEOUT = 5
# Seconds before a camera that has failed is started again.
_RESTART_PAUSE = 5


def main() -> int:
    if not (find_spec("av") and find_spec("yaml")):
        sys.exit("skelwatch-camera needs the package's camera extra: pip install './api/python[camera]'")
    from skelwatch.capture.settings import parse_arguments

    cameras = parse_arguments(sys.argv[1:])
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    threads = [_CameraThread(settings, stop) for settings in cameras]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads) and not stop.is_set():
        time.sleep(0.1)
    deadline = time.monotonic() + _STOP_TIMEOUT
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return int(any(thread.failed for thread in threads))


class _CameraThread(threading.Thread):
    """Decoders and estimators release Python's lock while they work, so threads use all the cores."""

    def __init__(self, settings: "Settings", stop: threading.Event) -> None:
        super().__init__(name=settings.name, daemon=True)
        self._settings = settings
        self._stopping = stop
        self.failed = False

    def run(self) -> None:
        from skelwatch.capture.loop import run_camera

        problems = ProblemLog(self.name)
        # Other cameras keep the process alive, so no service manager would restart this one.
        restarts = self._settings.one_of_several and is_live(self._settings.source)
        while True:
            try:
                run_camera(self._settings, self._stopping)
                return
            except Exception as error:
                cause = str(error) if isinstance(error, CameraError) else traceback.format_exc().rstrip()
                problems.report(cause, cause, logging.ERROR)
            if not restarts:
                self.failed = True
                return
            if self._stopping.wait(_RESTART_PAUSE):
                return


class _RedactingFormatter(logging.Formatter):
    """Our messages hold no secrets, but a library's error or a traceback may quote the source's URL."""

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
