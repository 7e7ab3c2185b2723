"""One camera's work: read a frame, find its people, send them."""

import threading
from contextlib import closing

from skelwatch.capture import estimators, sources
from skelwatch.capture.live import LiveSource
from skelwatch.capture.outputs import FileOutput, ServerOutput
from skelwatch.capture.recording import recorded_pictures
from skelwatch.capture.settings import Settings
from skelwatch.problems import logger


def run_camera(settings: Settings, stop: threading.Event) -> None:
    """Returns at the end of a file, or once `stop` is set."""
    estimate = estimators.load(settings)
    if sources.is_live(settings.source):
        pictures = LiveSource(settings, stop).pictures()
    else:
        pictures = recorded_pictures(settings, stop)
    output = FileOutput(settings.name, settings.out) if settings.out else ServerOutput(settings, stop)
    count = 0
    with closing(pictures), closing(output):
        for picture in pictures:
            image = picture.image(settings.rotate)
            height, width, _ = image.shape
            output.send(estimate(image, picture.time), (width, height), picture)
            count += 1
    logger.info("%s: ended after %d frames", settings.name, count)
