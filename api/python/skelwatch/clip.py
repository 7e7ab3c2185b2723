"""Whole recordings, for the batch calls."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skelwatch.frames import FrameBuilder
from skelwatch.people import with_confidence
from skelwatch.problems import logger
from skelwatch.v1.pose_pb2 import Camera, Frame, Trajectory
from skelwatch.v1.scoring_pb2 import ScoreClipResponse


@dataclass
class Clip:
    """One video's frames, and the Camera message that says how to read them."""

    camera: Camera
    frames: list[Frame]

    @classmethod
    def from_frames(
        cls,
        frames: Iterable[Any],
        *,
        tracks: Iterable[Iterable[int] | None] | None = None,
        times: Iterable[float] | None = None,
        camera: str = "",
        **settings: Any,
    ) -> "Clip":
        """Takes an array shaped [frames, people, joints, 3], or [frames, joints, 3] for one person,
        or for each frame anything that Camera.score takes.

        `tracks` and `times` have an entry for each frame. `camera` is the id whose calibration is to be used.
        `settings` are those of skelwatch.Camera, such as resolution and fps.
        """
        if isinstance(frames, np.ndarray) and frames.ndim == 3:
            frames = frames[:, np.newaxis]
        builder = FrameBuilder(camera, **settings)
        entries = zip(frames, _padded(tracks, "tracks"), _padded(times, "times"), strict=False)
        built = [builder.build(people, ids, time=time) for people, ids, time in entries]
        return cls(builder.camera, built)

    @classmethod
    def read(cls, path: str | os.PathLike[str], *, camera: str = "", **flags: Any) -> "Clip":
        """Reads one video's poses, in any format, through the `skelwatch convert` command.

        `flags` are the command's, such as resolution=(1920, 1080), fps=30 or video="01_0014".
        Frames have the file's numbers.
        """
        header, *lines = (json.loads(line) for line in _convert(path, flags).splitlines())
        width, height = (int(size) for size in header["resolution"].split("x"))
        names: dict[Any, int] = {}
        frames = [_frame_from_json(line, names) for line in lines]
        return cls(Camera(id=camera, width=width, height=height, fps=header.get("fps")), frames)


def frame_scores(reply: ScoreClipResponse) -> NDArray[np.float32]:
    """Returns each frame's score, and NaN where nobody has one."""
    return np.array([frame.score if frame.HasField("score") else np.nan for frame in reply.frames], np.float32)


def as_clip(clip: Clip | str | os.PathLike[str] | Iterable[Any], settings: dict[str, Any]) -> Clip:
    if isinstance(clip, Clip):
        if settings:
            raise TypeError(f"a Clip has its own settings, so it cannot be given {', '.join(settings)}")
        return clip
    if isinstance(clip, str | os.PathLike):
        return Clip.read(clip, **settings)
    return Clip.from_frames(clip, **settings)


def as_trajectories(people: Mapping[int, ArrayLike], frames: Mapping[int, Iterable[int]]) -> list[Trajectory]:
    return [
        Trajectory(track=track, frames=frames.get(track), joints=with_confidence(skeletons).ravel().tolist())
        for track, skeletons in people.items()
    ]


def _padded(values: Iterable[Any] | None, name: str) -> Iterator[Any]:
    """Yields a value for each frame that asks for one."""
    yield from repeat(None) if values is None else values
    raise ValueError(f"there are fewer {name} than frames")


def _convert(path: str | os.PathLike[str], flags: dict[str, Any]) -> str:
    program = shutil.which("skelwatch")
    if program is None:
        raise FileNotFoundError("reading pose files needs the skelwatch command on PATH; `make build` builds it")
    arguments = [f"--{name.replace('_', '-')}={_flag_text(value)}" for name, value in flags.items()]
    done = subprocess.run([program, "convert", *arguments, "--", path], capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise ValueError(done.stderr.strip())
    for warning in done.stderr.splitlines():
        logger.warning("%s", warning)
    return done.stdout


def _flag_text(value: Any) -> str:
    return "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)


def _frame_from_json(line: dict[str, Any], names: dict[Any, int]) -> Frame:
    frame = Frame(number=line["frame"])
    if "time" in line:
        frame.time.FromJsonString(line["time"])
    for person in line["detections"]:
        track = person.get("track")
        if isinstance(track, str):
            track = names.setdefault(track, len(names) + 1)
        frame.detections.add(joints=person["joints"], track=track, flow=person.get("flow"))
    return frame
