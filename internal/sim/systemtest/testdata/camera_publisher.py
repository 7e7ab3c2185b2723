"""Publishes a video to an RTSP URL in real time, as a camera would.

The picture is black until SIGUSR1, and again after the video. It prints when the video began, and then "played".
"""

import itertools
import signal
import sys
import threading
import time
from collections.abc import Iterator

import av
import numpy as np


def main(path: str, url: str) -> None:
    play = threading.Event()
    signal.signal(signal.SIGUSR1, lambda *_: play.set())
    with av.open(path) as source:
        rate = source.streams.video[0].average_rate
        video = [frame.to_ndarray(format="rgb24") for frame in source.decode(video=0)]
    assert rate
    output = av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"})
    options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "18", "g": "15"}
    stream = output.add_stream("libx264", rate, options)
    stream.codec_context.height, stream.codec_context.width = video[0].shape[:2]
    stream.codec_context.thread_count = 1
    black = np.zeros_like(video[0])

    def images() -> Iterator[np.ndarray]:
        while not play.is_set():
            yield black
        print(time.time(), flush=True)
        yield from video
        print("played", flush=True)
        yield from itertools.repeat(black)

    start = time.monotonic()
    for number, image in enumerate(images()):
        frame = av.VideoFrame.from_ndarray(image, "rgb24")
        frame.pts = number
        output.mux(stream.encode(frame))
        time.sleep(max(0, start + (number + 1) / rate - time.monotonic()))


main(*sys.argv[1:])
