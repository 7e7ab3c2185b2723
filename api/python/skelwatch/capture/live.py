"""A camera, which is read without pause, and opened again whenever it is lost."""

import logging
import threading
import time
from collections import deque
from collections.abc import Generator

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from skelwatch.capture import CameraError, sources, video
from skelwatch.capture.clock import CaptureClock, RateLimit
from skelwatch.capture.settings import LIVE_FPS, Settings
from skelwatch.problems import ProblemLog, logger

# Frames that wait for the estimator: half a second, which covers a burst from the network. Older ones are dropped.
_QUEUE_LENGTH = 8
# Seconds between attempts to open the camera. Many cameras lock an account after a few wrong passwords.
_RETRY_PAUSE = 1
_REFUSED_PAUSE = 60
# Load is judged over this many seconds.
_LOAD_WINDOW = 10
# A decoder that is busy for more than this share of the time falls ever further behind.
_MAX_DECODER_LOAD = 0.95


class LiveSource:
    """Reads on a thread of its own, so that a slow estimator costs frames and adds no delay."""

    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        self._settings = settings
        self._stop = stop
        self._origin = sources.redact(settings.source)
        self._problems = ProblemLog(settings.name)
        self._limit = RateLimit(settings.max_fps or LIVE_FPS)
        self._queue: deque[video.Picture] = deque(maxlen=_QUEUE_LENGTH)
        self._arrived = threading.Condition()
        self._closed = False
        self._failure: Exception | None = None

    def pictures(self) -> Generator[video.Picture, None, None]:
        reader = threading.Thread(target=self._run, name=f"{self._settings.name} reader", daemon=True)
        reader.start()
        try:
            while not self._stop.is_set():
                with self._arrived:
                    self._arrived.wait_for(lambda: self._queue, timeout=0.2)
                    picture = self._queue.popleft() if self._queue else None
                if picture is not None:
                    yield picture
                elif self._failure is not None:
                    raise self._failure
        finally:
            self._closed = True
            reader.join(timeout=1)

    def _wanted(self) -> bool:
        return not self._closed and not self._stop.is_set()

    def _run(self) -> None:
        try:
            while self._wanted():
                self._stop.wait(self._connect())
        except Exception as error:
            self._failure = error

    def _connect(self) -> float:
        """Reads the camera until it is lost, and returns the seconds to wait before the next attempt."""
        pause = _RETRY_PAUSE
        try:
            container, stream = video.open_video(self._settings.source, self._settings.ffmpeg_options)
            with container:
                self._read(container, stream)
            cause = "its stream ended"
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            cause, pause = "it refuses the user name or password", _REFUSED_PAUSE
        except av.FFmpegError as error:
            cause = video.describe(error)
        except CameraError as error:
            cause = str(error)
        if self._wanted():
            self._problems.report(cause, f"no video from {self._origin}, trying again: {cause}", logging.ERROR)
        return pause

    def _read(self, container: InputContainer, stream: VideoStream) -> None:
        if self._settings.source.startswith("http") and container.duration:
            raise CameraError("it is a recording, which must be downloaded first")
        clock, decoder = CaptureClock(), _DecoderLoad()
        # FFmpeg makes times up for Motion JPEG over HTTP.
        has_times = container.format.name not in ("mpjpeg", "mjpeg")
        announced = False
        for packet in container.demux(stream):
            if not self._wanted():
                return
            started = time.monotonic()
            frames = video.decode(packet, self._problems)
            decoder.add(started, time.monotonic())
            for frame in frames:
                if not announced:
                    announced = True
                    self._problems.clear()
                    logger.info("%s: reading %s at %dx%d", self._settings.name, self._origin, frame.width, frame.height)
                captured = clock.capture_time(frame.time if has_times else None, time.monotonic())
                if self._limit.keeps(captured):
                    date = time.time() - (time.monotonic() - captured)
                    self._put(video.Picture(frame, date, video.pixel_aspect(stream)))

    def _put(self, picture: video.Picture) -> None:
        with self._arrived:
            if len(self._queue) == _QUEUE_LENGTH:
                self._problems.report("behind", "falling behind the camera, so frames are dropped")
            self._queue.append(picture)
            self._arrived.notify()


class _DecoderLoad:
    """Raises CameraError when decoding cannot keep up. Opening the camera again discards the backlog."""

    def __init__(self) -> None:
        self._window_start = time.monotonic()
        self._busy = 0.0

    def add(self, started: float, ended: float) -> None:
        self._busy += ended - started
        elapsed = ended - self._window_start
        if elapsed < _LOAD_WINDOW:
            return
        if self._busy > _MAX_DECODER_LOAD * elapsed:
            raise CameraError("this machine cannot decode it fast enough; use the camera's smaller stream")
        self._window_start = ended
        self._busy = 0.0
