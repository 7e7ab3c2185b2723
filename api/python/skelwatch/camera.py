"""One camera's live stream."""

import logging
import queue
import uuid
from collections.abc import Iterable
from typing import Any

import grpc

from skelwatch.people import from_array, from_ultralytics
from skelwatch.server import INTERRUPTED, Outage, Server
from skelwatch.v1 import pose_pb2
from skelwatch.v1.scoring_pb2 import StreamRequest, StreamResponse

_log = logging.getLogger("skelwatch")


class Camera:
    """Scores one camera's frames, one at a time, from one thread.

    `resolution` is width and height in pixels; Ultralytics results bring their own.
    `settings` are further fields of the Camera message: layout, joint_names, fractions, min_confidence.
    """

    def __init__(
        self,
        id: str,
        server: Server | str | None = None,
        *,
        fps: float = 0,
        resolution: tuple[int, int] | None = None,
        **settings: Any,
    ) -> None:
        self._server = Server(server) if isinstance(server, str) else server or Server()
        width, height = resolution or (0, 0)
        self._camera = pose_pb2.Camera(id=id, width=width, height=height, fps=fps, **settings)
        self._sender = uuid.uuid4().hex
        self._next_number = 0
        self._call: _Call | None = None
        self._answered = False
        #: How often the stream has been opened again.
        self.reconnects = 0

    def score(
        self,
        people: Any,
        *,
        tracks: Iterable[int] | None = None,
        number: int | None = None,
        time: float | None = None,
        explain: bool = False,
    ) -> StreamResponse:
        """Sends one frame and returns its reply.

        `people` is an Ultralytics result, or x, y and confidence shaped [people, joints, 3] with
        optional `tracks`. `number` defaults to the last one plus 1. `time` is seconds since 1970:
        give it when frames come unevenly.

        After a lost connection it reconnects and sends the frame again. It raises grpc.RpcError when
        that fails for too long, or when the very first frame fails. A frame that the server refuses
        is logged, and its reply has `refusal` set.
        """
        # Calling a model on one image gives a list of one result.
        if isinstance(people, list) and len(people) == 1 and hasattr(people[0], "orig_shape"):
            people = people[0]
        if hasattr(people, "orig_shape"):
            self._resize(*people.orig_shape)
            detections = from_ultralytics(people)
        else:
            detections = from_array(people, tracks)
        frame = pose_pb2.Frame(number=self._next_number if number is None else number, detections=detections)
        if time is not None:
            frame.time.FromNanoseconds(round(time * 1e9))
        self._next_number = frame.number + 1
        reply = self._exchange(StreamRequest(frame=frame, explain=explain))
        if reply.HasField("refusal"):
            _log.warning("frame %d refused: %s: %s", reply.frame, reply.refusal.field, reply.refusal.message)
        return reply

    def close(self) -> None:
        """Ends the stream. Another frame would open it again."""
        if self._call is not None:
            self._call.close()
            self._call = None

    def __enter__(self) -> "Camera":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _resize(self, height: int, width: int) -> None:
        if (self._camera.width, self._camera.height) != (width, height):
            # A stream keeps its resolution.
            self.close()
            self._camera.width, self._camera.height = width, height

    def _exchange(self, request: StreamRequest) -> StreamResponse:
        outage = Outage(self._server.reconnect_for)
        while True:
            reopening = self._call is None and self._answered
            if self._call is None:
                self._call = _Call(self._server, StreamRequest(camera=self._camera, sender=self._sender))
            try:
                reply = self._call.exchange(request)
            except BaseException as error:
                # After any exception, such as Ctrl-C, a late reply must not be taken for the next frame's.
                self._call.abandon()
                self._call = None
                if not self._answered or not isinstance(error, Exception) or not _may_pass(error, reopening):
                    raise
                outage.wait(error)
            else:
                self._answered = True
                self.reconnects += reopening
                return reply


def _may_pass(error: Exception, reopening: bool) -> bool:
    if not isinstance(error, grpc.RpcError):
        return isinstance(error, ConnectionError)
    # The next attempt may reach a replica that has room.
    return error.code() in INTERRUPTED or (reopening and error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED)


class _Call:
    """One gRPC stream, of which a Camera uses one after another."""

    def __init__(self, server: Server, first: StreamRequest) -> None:
        self._channel = server.channel()
        self._requests: queue.SimpleQueue[StreamRequest | None] = queue.SimpleQueue()
        self._requests.put(first)
        self._replies = self._channel.stream_stream(
            "/skelwatch.v1.ScoringService/Stream", StreamRequest.SerializeToString, StreamResponse.FromString
        )(iter(self._requests.get, None), metadata=server.metadata())

    def exchange(self, request: StreamRequest) -> StreamResponse:
        self._requests.put(request)
        reply: StreamResponse | None = next(self._replies, None)
        if reply is None:
            raise ConnectionError("the server ended the stream with a frame unanswered")
        return reply

    def close(self) -> None:
        """Gives the server a moment to see the end, so that the camera's id is free afterwards."""
        self._requests.put(None)
        try:
            self._replies.exception(timeout=2)
        except grpc.FutureTimeoutError:
            pass
        self._channel.close()

    def abandon(self) -> None:
        self._requests.put(None)
        self._channel.close()
