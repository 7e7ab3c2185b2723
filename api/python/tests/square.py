"""Videos of a white square, and an estimator that takes it for a person's nose.

As a program, it publishes an endless such video to an RTSP URL.
"""

import itertools
import sys
import time
from fractions import Fraction

import av
import numpy as np
from scene import BODY

WIDTH, HEIGHT, FPS = 320, 240, 30
PERIOD = 280
_flaky_count = itertools.count()


def image(n):
    """The square's middle is at 20 + n, 40, until it starts again."""
    pixels = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    x = 20 + n % PERIOD
    pixels[36:45, x - 4 : x + 5] = 255
    return pixels


def encode(container, numbers):
    stream = container.add_stream("libx264", FPS, {"preset": "ultrafast", "tune": "zerolatency", "g": "10"})
    stream.codec_context.width, stream.codec_context.height = WIDTH, HEIGHT
    for n in numbers:
        frame = av.VideoFrame.from_ndarray(image(n), "rgb24")
        frame.pts, frame.time_base = n, Fraction(1, FPS)
        container.mux(stream.encode(frame))
    container.mux(stream.encode())


def write(path, numbers):
    with av.open(str(path), "w") as container:
        encode(container, numbers)
    return path


def create(seconds="0"):
    """`--model` gives the seconds that it takes for a frame."""

    def estimate(pixels):
        time.sleep(float(seconds))
        rows, columns = np.nonzero(pixels[..., 0] > 128)
        return [np.column_stack([BODY + (columns.mean(), rows.mean()), np.ones(17)])] if len(rows) else []

    return estimate


def create_flaky():
    """Fails the first time that it is created, and quotes a URL as a library might."""
    if next(_flaky_count) == 0:
        raise RuntimeError("out of memory for rtsp://admin:s3cret@127.0.0.1/hall")
    return create()


def in_real_time():
    start = time.monotonic()
    for n in itertools.count():
        time.sleep(max(0, start + n / FPS - time.monotonic()))
        yield n


if __name__ == "__main__":
    encode(av.open(sys.argv[1], "w", format="rtsp", options={"rtsp_transport": "tcp"}), in_real_time())
