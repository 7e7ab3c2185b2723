"""Live streams: one camera, or many in one message."""

from collections.abc import Iterable, Mapping
from typing import Any

import grpc

from skelwatch.connection import Connection, as_connection
from skelwatch.link import Link
from skelwatch.streams import CameraStream, GroupStream
from skelwatch.v1.scoring_pb2 import StreamResponse


class Camera:
    """Scores one camera's frames, one at a time, from one thread. Its settings are:

    resolution      width and height in pixels. Ultralytics results bring their own.
    fps             frames a second, for frames that have no time.
    replay          the frames are a recording: they raise no alarm, and the server keeps nothing of them.
    plain           give MPED-RNN's error as published, instead of the calibrated score.
    letterbox       the shape to which images were padded for MoveNet. It is a square by default;
                    give None if they were stretched.
    layout, joint_names, fractions, axes, min_confidence
                    how to read arrays, as in the Camera message.
    """

    def __init__(self, id: str, server: Connection | str | None = None, **settings: Any) -> None:
        self._stream = CameraStream(id, **settings)
        self._link = Link(as_connection(server), self._stream)

    @property
    def reconnects(self) -> int:
        """How often the stream has been opened again."""
        return self._link.reconnects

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

        `people` is a result of Ultralytics, MediaPipe or MoveNet, or x, y and confidence shaped
        [people, joints, 3] with optional `tracks`. `number` defaults to the last one plus 1.
        `time` is seconds since 1970: give it when frames come unevenly.

        After a lost connection it reconnects and sends the frame again. It raises grpc.RpcError when
        that fails for too long, or when the very first frame fails. The reply's `refusal` and `problems`
        say what is wrong with the input, and each is also logged once.
        """
        self._stream.prepare(people, tracks, number, time, explain)
        if self._stream.changed():
            self._link.close()
        reply: StreamResponse = self._link.exchange()
        self._stream.problems.report_reply(reply)
        return reply

    def close(self) -> None:
        """Ends the stream. Another frame would open it again."""
        self._link.close()

    def __enter__(self) -> "Camera":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class CameraGroup:
    """Scores many cameras' frames in one message, for a pipeline that has them at once.

    `settings` are those of Camera, for all the cameras. It reconnects and logs as a Camera does.
    """

    def __init__(self, server: Connection | str | None = None, **settings: Any) -> None:
        self._stream = GroupStream(settings)
        self._link = Link(as_connection(server), self._stream)

    @property
    def errors(self) -> dict[str, grpc.RpcError]:
        """Why cameras have no reply from the last `score`, by id. Their next frames try again."""
        return self._stream.errors

    def add(self, id: str, **settings: Any) -> None:
        """Gives a camera settings of its own, before its first frame."""
        self._stream.add(id, settings)

    def score(
        self,
        people: Mapping[str, Any],
        *,
        tracks: Mapping[str, Iterable[int]] | None = None,
        numbers: Mapping[str, int] | None = None,
        times: Mapping[str, float] | None = None,
        explain: bool = False,
    ) -> dict[str, StreamResponse]:
        """Takes what Camera.score takes, by camera id, and returns the replies by id.

        A camera that fails disturbs no other: it is logged, left out and listed in `errors`.
        """
        self._stream.prepare(people, tracks, numbers, times, explain)
        return self._stream.replies(self._link.exchange())

    def close(self) -> None:
        """Ends all the cameras' streams."""
        self._link.close()

    def __enter__(self) -> "CameraGroup":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
