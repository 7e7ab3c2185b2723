"""What a live stream sends, and what it makes of the replies. Blocking and asyncio calls share this."""

import logging
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import grpc

from skelwatch.frames import FrameBuilder
from skelwatch.problems import ProblemLog
from skelwatch.reconnect import CallError
from skelwatch.v1 import pose_pb2
from skelwatch.v1.scoring_pb2 import (
    SCORE_KIND_PLAIN,
    ChannelRequest,
    StreamCamerasRequest,
    StreamCamerasResponse,
    StreamRequest,
    StreamResponse,
)

_STATUS_CODES = {code.value[0]: code for code in grpc.StatusCode}


class Stream(Protocol):
    """One side of a two-way call in which each request gets one reply."""

    method: str
    parse: Callable[[bytes], Any]
    problems: ProblemLog
    #: A replay does not reconnect, because its scores would start afresh.
    replay: bool

    def request(self, new_call: bool) -> Any:
        """Returns the pending request. On a new call, it also introduces the cameras."""


class CameraStream:
    """One camera, on a call or a channel of its own."""

    method = "/skelwatch.v1.ScoringService/Stream"
    parse: Callable[[bytes], Any] = StreamResponse.FromString

    def __init__(self, id: str, *, replay: bool = False, plain: bool = False, **settings: Any) -> None:
        self.problems = ProblemLog(id)
        self.replay = replay
        self._frames = FrameBuilder(id, **settings)
        self._first = StreamRequest(
            sender=uuid.uuid4().hex, replay=replay, score_kind=SCORE_KIND_PLAIN if plain else None
        )
        self._pending = StreamRequest()
        #: What the server was last told.
        self._introduced: pose_pb2.Camera | None = None

    def prepare(
        self, people: Any, tracks: Iterable[int] | None, number: int | None, time: float | None, explain: bool
    ) -> None:
        self._pending = StreamRequest(frame=self._frames.build(people, tracks, number, time), explain=explain)

    def changed(self) -> bool:
        """Says whether the stream must be opened again, as it must for another resolution."""
        return self._introduced is not None and self._introduced is not self._frames.camera

    def request(self, new_call: bool) -> StreamRequest:
        if not new_call:
            return self._pending
        self._introduced = self._frames.camera
        request = StreamRequest(camera=self._frames.camera)
        request.MergeFrom(self._first)
        request.MergeFrom(self._pending)
        return request


class GroupStream:
    """Many cameras, each on a channel of one call."""

    method = "/skelwatch.v1.ScoringService/StreamCameras"
    parse: Callable[[bytes], Any] = StreamCamerasResponse.FromString

    def __init__(self, defaults: dict[str, Any]) -> None:
        self.problems = ProblemLog("camera group")
        self.replay = bool(defaults.get("replay"))
        self.errors: dict[str, grpc.RpcError] = {}
        self._defaults = defaults
        self._cameras: dict[str, CameraStream] = {}
        self._channels: dict[str, int] = {}
        self._open: set[str] = set()
        self._pending: list[str] = []

    def add(self, id: str, settings: dict[str, Any]) -> None:
        if id in self._cameras:
            raise ValueError(f"the group already has the camera {id!r}")
        self._cameras[id] = CameraStream(id, **self._defaults | settings)
        self._channels[id] = len(self._channels)
        self.replay |= self._cameras[id].replay

    def prepare(
        self,
        people: Mapping[str, Any],
        tracks: Mapping[str, Iterable[int]] | None,
        numbers: Mapping[str, int] | None,
        times: Mapping[str, float] | None,
        explain: bool,
    ) -> None:
        tracks, numbers, times = tracks or {}, numbers or {}, times or {}
        self._pending = []
        self.errors = {}
        for id, result in people.items():
            if id not in self._cameras:
                self.add(id, {})
            try:
                self._cameras[id].prepare(result, tracks.get(id), numbers.get(id), times.get(id), explain)
            except ValueError as error:
                self._fail(id, CallError(grpc.StatusCode.INVALID_ARGUMENT, str(error)))
            else:
                self._pending.append(id)

    def request(self, new_call: bool) -> StreamCamerasRequest:
        if new_call:
            self._open.clear()
        requests = []
        for id in self._pending:
            camera, channel = self._cameras[id], self._channels[id]
            if id in self._open and camera.changed():
                requests.append(ChannelRequest(channel=channel, close=True))
                self._open.remove(id)
            requests.append(ChannelRequest(channel=channel, request=camera.request(id not in self._open)))
            self._open.add(id)
        return StreamCamerasRequest(channels=requests)

    def replies(self, response: StreamCamerasResponse) -> dict[str, StreamResponse]:
        # A channel that was closed and opened again is answered twice, and the frame's answer is the last.
        answers = {answer.channel: answer for answer in response.channels}
        replies = {}
        for id in self._pending:
            answer = answers[self._channels[id]]
            if answer.HasField("error"):
                self._open.remove(id)
                self._fail(id, CallError(_STATUS_CODES[answer.error.code], answer.error.message))
            else:
                self._cameras[id].problems.report_reply(answer.response)
                replies[id] = answer.response
        return replies

    def _fail(self, id: str, error: CallError) -> None:
        self.errors[id] = error
        self._cameras[id].problems.report(error.code(), f"not scored: {error}", logging.ERROR)


def serialize(message: Any) -> Any:
    return message.SerializeToString()
