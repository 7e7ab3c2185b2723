"""Opens video with FFmpeg, and turns its frames into upright images."""

import os
import sys
from dataclasses import dataclass

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from skelwatch.capture import CameraError, sources
from skelwatch.problems import ProblemLog

Image = NDArray[np.uint8]

# Seconds to wait for a camera to answer, and then for each packet.
_TIMEOUTS = (10.0, 5.0)
_RTSP_OPTIONS = {
    # Over UDP, lost packets smear the image.
    "rtsp_flags": "prefer_tcp",
    "allowed_media_types": "video",
    # FFmpeg would otherwise hold the first seconds back, to estimate a frame rate that we do not use.
    "fpsprobesize": "0",
}


@dataclass(frozen=True)
class Picture:
    """A decoded frame. It becomes an image only if it is used, since many are dropped."""

    frame: av.VideoFrame
    #: Seconds since 1970.
    time: float
    #: A pixel's width over its height.
    pixel_aspect: float
    #: The frame's place in a file, and the file's frames a second.
    number: int | None = None
    fps: float = 0

    def image(self, rotate: int) -> Image:
        """Returns RGB with square pixels, turned as the file asks and then by `rotate` degrees clockwise."""
        width = round(self.frame.width * self.pixel_aspect)
        pixels = self.frame.to_ndarray(format="rgb24", width=width, height=self.frame.height)
        quarter_turns = round((self.frame.rotation - rotate) / 90)
        return np.ascontiguousarray(np.rot90(pixels, quarter_turns), np.uint8)


def open_video(source: str, options: dict[str, str]) -> tuple[InputContainer, VideoStream]:
    """Returns the container, which the caller closes, and its video. It raises av.FFmpegError."""
    if sources.is_webcam(source):
        container = _open_webcam(source, options)
    elif sources.is_url(source):
        if source.startswith("rtsp"):
            options = _RTSP_OPTIONS | options
        container = av.open(source, "r", options=options, timeout=_TIMEOUTS)
    else:
        # In a relative path, FFmpeg would take what comes before a colon for a protocol.
        container = av.open(os.path.abspath(source), "r", options=options)
    if not container.streams.video:
        container.close()
        raise CameraError(f"{sources.redact(source)} holds no video")
    stream = container.streams.video[0]
    # Each further thread holds one more frame back.
    stream.codec_context.thread_type = "AUTO"
    stream.codec_context.thread_count = 2
    return container, stream


def pixel_aspect(stream: VideoStream) -> float:
    return float(stream.sample_aspect_ratio or 1)


def decode(packet: "av.Packet[VideoStream]", problems: ProblemLog) -> list[av.VideoFrame]:
    try:
        return packet.decode()
    except av.InvalidDataError:
        problems.report("damaged", "some of the video is damaged, and is skipped")
        return []


def describe(error: av.FFmpegError) -> str:
    """Returns the cause without the URL, which FFmpeg's own text quotes."""
    if isinstance(error, av.ExitError):
        return "it does not answer"
    return str(error.strerror)


def _open_webcam(source: str, options: dict[str, str]) -> InputContainer:
    if sys.platform == "linux":
        device = f"/dev/video{source}" if source.isdecimal() else source
        return av.open(device, "r", format="v4l2", options=options, timeout=_TIMEOUTS)
    elif sys.platform == "darwin":
        # FFmpeg's default is 29.97, which AVFoundation refuses for most webcams.
        return av.open(source, "r", format="avfoundation", options={"framerate": "30"} | options)
    else:
        raise CameraError("webcams work on Linux and macOS")
