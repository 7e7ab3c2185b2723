"""Where a camera's skeletons go: to the server, or into a file."""

import dataclasses
import json
import logging
import sys
import threading
from datetime import datetime, timezone
from typing import Any

import grpc

from skelwatch.camera import Camera
from skelwatch.capture import CameraError, sources, video
from skelwatch.capture.settings import Settings
from skelwatch.frames import FrameBuilder
from skelwatch.problems import ProblemLog, logger
from skelwatch.reconnect import describe
from skelwatch.v1.events_pb2 import EVENT_PHASE_START

Resolution = tuple[int, int]

# Answers that the same settings will get again.
_SETTINGS_AT_FAULT = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.INVALID_ARGUMENT,
)
_REMEDIES = {
    grpc.StatusCode.UNAVAILABLE: "is skelwatchd running there, and does --tls match it?",
    grpc.StatusCode.UNAUTHENTICATED: "give a token in $SKELWATCH_TOKEN",
    grpc.StatusCode.ALREADY_EXISTS: "give each camera its own --name",
}
_RETRY_PAUSE = 1


class ServerOutput:
    """Streams to skelwatchd. A file waits for a lost server. A camera goes on, and tries with a fresh frame."""

    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        self._settings = settings
        self._stop = stop
        self._live = sources.is_live(settings.source)
        self._server = dataclasses.replace(settings.server, reconnect_for=0) if self._live else settings.server
        self._problems = ProblemLog(settings.name)
        self._camera: Camera | None = None
        self._resolution = (0, 0)
        self._ever_answered = False
        self._answering = False

    def send(self, people: Any, resolution: Resolution, picture: video.Picture) -> None:
        if self._camera is None or resolution != self._resolution:
            self.close()
            self._camera = Camera(self._settings.name, self._server, resolution=resolution, fps=picture.fps)
            self._resolution = resolution
        try:
            reply = self._camera.score(people, number=picture.number, time=picture.time)
        except grpc.RpcError as error:
            self._failed(error)
            return
        if not self._answering:
            logger.info("%s: streaming to %s", self._settings.name, self._server.address)
            self._problems.clear()
        self._answering = True
        self._ever_answered = True
        for event in reply.events:
            if event.phase == EVENT_PHASE_START:
                logger.warning("%s: %s event: %s", self._settings.name, event.kind, event.summary)

    def close(self) -> None:
        if self._camera is not None:
            self._camera.close()

    def _failed(self, error: grpc.RpcError) -> None:
        self._answering = False
        message = f"cannot stream to {self._server.address}: {describe(error)}"
        if error.code() in _REMEDIES:
            message += f"; {_REMEDIES[error.code()]}"
        misconfigured = error.code() in _SETTINGS_AT_FAULT and not self._ever_answered
        if not self._live or (misconfigured and not self._settings.one_of_several):
            raise CameraError(message) from None
        self._problems.report(error.code(), message, logging.ERROR)
        self._stop.wait(_RETRY_PAUSE)


class FileOutput:
    """Writes skelwatch's JSON lines, which `skelwatch score` and the training commands read."""

    def __init__(self, name: str, path: str) -> None:
        self._name = name
        self._path = path
        self._file: Any = None
        self._frames = FrameBuilder()
        self._resolution = (0, 0)

    def send(self, people: Any, resolution: Resolution, picture: video.Picture) -> None:
        first = self._file is None
        if first:
            self._frames = FrameBuilder(resolution=resolution)
            self._resolution = resolution
        elif resolution != self._resolution:
            raise CameraError("the video's size has changed, and a pose file has only one")
        frame = self._frames.build(people, number=picture.number)
        if first:
            self._write(self._header(picture.fps))
        detections = [
            {"joints": [round(value, 3) for value in person.joints]}
            | ({"track": person.track} if person.HasField("track") else {})
            for person in frame.detections
        ]
        time = datetime.fromtimestamp(picture.time, timezone.utc).isoformat()
        self._write({"frame": frame.number, "time": time, "detections": detections})

    def close(self) -> None:
        if self._file not in (None, sys.stdout):
            self._file.close()

    def _header(self, fps: float) -> dict[str, Any]:
        width, height = self._resolution
        optional = {"fps": round(fps, 3), "layout": self._frames.camera.layout}
        header = {"skelwatch": 1, "camera": self._name, "resolution": f"{width}x{height}"}
        return header | {key: value for key, value in optional.items() if value}

    def _write(self, line: dict[str, Any]) -> None:
        try:
            # Opened only now, so that a source that cannot be read leaves an older file alone.
            if self._file is None:
                self._file = sys.stdout if self._path == "-" else open(self._path, "w", encoding="utf-8")
            print(json.dumps(line), file=self._file, flush=True)
        except OSError as error:
            raise CameraError(f"cannot write {self._path}: {error.strerror}") from None
