"""The kinds of source. A URL's secrets may be in any part but the host: user and password, path or query."""

import re
import zlib

_CAMERA_URL = re.compile(r"\b(?:rtsps?|rtmps?|https?|srt|udp|tcp|rtp):/+\S*", re.IGNORECASE)


def is_url(source: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]+://", source, re.IGNORECASE) is not None


def is_webcam(source: str) -> bool:
    return source.isdecimal() or source.startswith(("/dev/video", "/dev/v4l/"))


def is_live(source: str) -> bool:
    return is_url(source) or is_webcam(source)


def normalise(url: str) -> str:
    """Returns the URL as FFmpeg wants it, or raises ValueError if it would be misread."""
    scheme, rest = url.split("://", 1)
    if "@" in re.sub(r"^[^/?#]*", "", rest):
        raise ValueError(
            "the URL has an @ after a /, ? or #, so its host is unclear: "
            "in a password write these as %2F, %3F and %23, and after the host write @ as %40"
        )
    if not re.fullmatch(r"(\[[^]]+\]|[^:]+)(:\d+)?", _host(rest)):
        raise ValueError("the URL should look like rtsp://user:password@host:port/path")
    return f"{scheme.lower()}://{rest.replace(' ', '%20')}"


def default_name(url: str) -> str:
    """Returns the host, and a checksum of the path that tells the cameras of one recorder apart."""
    rest = url.split("://", 1)[1].rpartition("@")[2]
    return f"{_host(rest).removesuffix(':554')}-{zlib.crc32(rest.encode()) & 0xFFFF:04x}"


def redact(text: str) -> str:
    """Cuts each camera URL in a text down to its scheme, host and port."""
    return _CAMERA_URL.sub(lambda match: _origin(match[0]), text)


def _origin(url: str) -> str:
    scheme, rest = url.split(":", 1)
    return f"{scheme}://{_host(rest.lstrip('/'))}"


def _host(rest: str) -> str:
    return re.split(r"[/?#]", rest.rpartition("@")[2])[0]
