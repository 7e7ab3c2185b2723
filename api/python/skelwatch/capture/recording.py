"""A video file, from which no frame is dropped."""

import threading
import time
from collections.abc import Generator, Iterator

import av

from skelwatch.capture import CameraError, video
from skelwatch.capture.clock import RateLimit
from skelwatch.capture.settings import Settings
from skelwatch.problems import ProblemLog

_UNKNOWN_FPS = 25


def recorded_pictures(settings: Settings, stop: threading.Event) -> Generator[video.Picture, None, None]:
    """Yields the frames as if the recording began now."""
    limit = RateLimit(settings.max_fps)
    count = 0
    try:
        for picture in _read(settings):
            count += 1
            if not limit.keeps(picture.time):
                continue
            # To the server this is a camera, whose frames cannot come from the future.
            if stop.wait(0 if settings.out else picture.time - time.time()):
                return
            yield picture
    except av.FFmpegError as error:
        place = f" after frame {count}" if count else ""
        raise CameraError(f"cannot read {settings.source}{place}: {video.describe(error)}") from None
    if count == 0:
        raise CameraError(f"{settings.source} has no frame that can be decoded")


def _read(settings: Settings) -> Iterator[video.Picture]:
    problems = ProblemLog(settings.name)
    container, stream = video.open_video(settings.source, settings.ffmpeg_options)
    with container:
        fps = float(stream.average_rate or stream.guessed_rate or _UNKNOWN_FPS)
        frames = (frame for packet in container.demux(stream) for frame in video.decode(packet, problems))
        moment = time.time()
        last_presentation = None
        for number, frame in enumerate(frames):
            # Raw streams have no times, and in joined files they start again.
            if frame.time is not None and last_presentation is not None and frame.time > last_presentation:
                moment += frame.time - last_presentation
            elif number > 0:
                moment += 1 / fps
            last_presentation = frame.time
            yield video.Picture(frame, moment, video.pixel_aspect(stream), number, fps)
