"""The command line, and the file that lists several cameras. Both go through one parser."""

import argparse
import os
import re
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from skelwatch.capture import config, sources
from skelwatch.connection import DEFAULT_ADDRESS, Connection

# A camera's default, for half the estimator's work at 30.
LIVE_FPS = 15
_NOT_IN_FILES = ("config", "name", "out")


@dataclass(frozen=True)
class Settings:
    """One camera."""

    name: str
    source: str = field(repr=False)
    server: Connection
    estimator: str
    model: str | None
    people: int | None
    max_fps: float | None
    rotate: int
    ffmpeg_options: dict[str, str]
    out: str | None
    one_of_several: bool


def parse_arguments(arguments: list[str]) -> list[Settings]:
    """Returns the cameras, or prints what is wrong and exits."""
    parser = _parser()
    try:
        options = parser.parse_args(arguments)
        if (options.source is None) == (options.config is None):
            raise ValueError("give either a source, such as rtsp://host/path, or --config FILE")
        if options.config is None:
            return [_settings(options, one_of_several=False)]
        if options.name or options.out:
            raise ValueError("--name and --out are for one camera, so they do not go with --config")
        return _from_file(parser, options.config, arguments)
    except (ValueError, OSError) as error:
        parser.exit(2, f"{parser.prog}: {sources.redact(str(error))}\n")


def _from_file(parser: argparse.ArgumentParser, path: Path, arguments: list[str]) -> list[Settings]:
    """A camera's own settings go before the command line's, and those before the file's top level."""
    file = config.read(path)
    shared = _as_flags(parser, file.shared) + arguments
    cameras = []
    for camera in file.cameras:
        flags = [*shared, *_as_flags(parser, camera.settings), f"--name={camera.name}", "--", camera.source.value]
        try:
            cameras.append(_settings(parser.parse_args(flags), one_of_several=len(file.cameras) > 1))
        except (ValueError, OSError) as error:
            raise ValueError(f"{camera.source.place}: {error}") from None
    return cameras


def _as_flags(parser: argparse.ArgumentParser, entries: list[config.Entry]) -> list[str]:
    flags = []
    for entry in entries:
        flag = f"--{entry.key}={entry.value}"
        if entry.key == "tls" and entry.value.lower() in ("true", "yes", "on"):
            flag = "--tls"
        elif entry.key == "tls" and entry.value.lower() in ("false", "no", "off"):
            flag = "--no-tls"
        try:
            unknown = parser.parse_known_args([flag])[1]
        except ValueError as error:
            raise ValueError(f"{entry.place}: {error}") from None
        if unknown or entry.key in _NOT_IN_FILES:
            raise ValueError(f"{entry.place}: {entry.key} is no setting here; the settings are named as in --help")
        flags.append(flag)
    return flags


def _settings(options: argparse.Namespace, one_of_several: bool) -> Settings:
    source = options.source.strip()
    if sources.is_url(source):
        source = sources.normalise(source)
    elif not sources.is_webcam(source):
        _check_file(source, options.out)
    server = Connection(options.server, options.token, options.tls, options.tls_ca, options.tls_cert, options.tls_key)
    server.channel().close()  # reads the TLS files, and connects to nothing
    return Settings(
        name=options.name or _default_name(source),
        source=source,
        server=server,
        estimator=options.estimator,
        model=options.model,
        people=options.people,
        max_fps=options.max_fps,
        rotate=options.rotate,
        ffmpeg_options=options.ffmpeg_options,
        out=options.out,
        one_of_several=one_of_several,
    )


def _check_file(source: str, out: str | None) -> None:
    if not os.path.exists(source):
        # It may be a mistyped URL, with a password.
        shown = source.rpartition("@")[2].partition("?")[0]
        raise ValueError(f"there is no file {shown}, and a camera's URL starts with rtsp:// or http://")
    if out and os.path.exists(out) and os.path.samefile(source, out):
        raise ValueError("--out would overwrite the video")


def _default_name(source: str) -> str:
    if sources.is_url(source):
        return sources.default_name(source)
    if source.isdecimal():
        return f"webcam-{source}"
    return Path(source).stem


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="skelwatch-camera",
        description="Find the people in a camera's video, and stream their skeletons to skelwatchd.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("source", nargs="?", help="an RTSP or MJPEG URL, a video file, or a webcam: 0, or /dev/video0")
    add("--config", type=Path, metavar="FILE", help="a YAML file that lists several cameras")
    add("--name", metavar="ID", help="the camera's id (default: made from the source)")
    add("--out", metavar="FILE", help="write the skeletons as JSON lines, and use no server; - is standard output")
    add("--version", action="version", version=version("skelwatch"))

    add = parser.add_argument_group("video").add_argument
    add("--max-fps", type=_rate, metavar="N", help=f"frames a second to use (default: {LIVE_FPS}, or all of a file's)")
    add("--rotate", type=int, choices=(0, 90, 180, 270), default=0, help="degrees to turn the image clockwise")
    add("--ffmpeg-options", type=_pairs, default={}, metavar="'KEY=VALUE ...'", help="options for opening the source")

    add = parser.add_argument_group("pose estimator").add_argument
    add(
        "--estimator",
        type=_estimator,
        default="mediapipe",
        metavar="NAME",
        help="mediapipe (the default, which sees one person only), ultralytics, or your own MODULE:FUNCTION",
    )
    add("--model", metavar="FILE", help="the estimator's weights, such as yolo11s-pose.pt or pose_landmarker.task")
    add("--people", type=_count, metavar="N", help="the most people to look for (default for mediapipe: 1)")

    add = parser.add_argument_group("connection").add_argument
    add("--server", type=_address, default=DEFAULT_ADDRESS, metavar="HOST:PORT", help="default: %(default)s")
    add("--token", default=os.environ.get("SKELWATCH_TOKEN", ""), help="a bearer token (default: $SKELWATCH_TOKEN)")
    add("--tls", action=argparse.BooleanOptionalAction, help="use TLS and trust the system's authorities")
    add("--tls-ca", metavar="FILE", help="use TLS and trust the authorities in this PEM file")
    add("--tls-cert", metavar="FILE", help="this client's certificate, for mutual TLS")
    add("--tls-key", metavar="FILE", help="that certificate's key")
    return parser


def _rate(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d*)?", text) or float(text) == 0:
        raise argparse.ArgumentTypeError(f"want a number above 0, such as 12.5, not {text!r}")
    return float(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"want a whole number from 1, not {text!r}")
    return int(text)


def _estimator(text: str) -> str:
    if text.lower() in ("mediapipe", "ultralytics"):
        return text.lower()
    if not re.fullmatch(r"[\w.]+:\w+", text):
        raise argparse.ArgumentTypeError(f"want mediapipe, ultralytics or MODULE:FUNCTION, not {text!r}")
    return text


def _address(text: str) -> str:
    if not text or text.lower().startswith(("http://", "https://")):
        raise argparse.ArgumentTypeError(f"want the server's gRPC address, such as {DEFAULT_ADDRESS}, not a web page")
    return text


def _pairs(text: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in text.split()]
    if not all(key and value for key, _, value in pairs):
        raise argparse.ArgumentTypeError("want KEY=VALUE, with spaces between several")
    return {key: value for key, _, value in pairs}
