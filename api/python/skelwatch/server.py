"""The server's calls other than live streams: batch scores, events and camera settings."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from numpy.typing import ArrayLike

from skelwatch.clip import Clip, as_clip, as_trajectories
from skelwatch.connection import Connection
from skelwatch.frames import FrameBuilder
from skelwatch.problems import ProblemLog
from skelwatch.reconnect import ended_early
from skelwatch.streams import serialize
from skelwatch.v1 import cameras_pb2, classify_pb2, events_pb2, scoring_pb2
from skelwatch.watch import Watch

Recording = Clip | str | os.PathLike[str] | Iterable[Any]
_Reply = TypeVar("_Reply", bound=Message)

# Seconds for a call that only reads or writes records, and for one that computes or exports.
_RECORD_TIMEOUT = 30
_BATCH_TIMEOUT = 600
_MAX_EVENTS_A_PAGE = 500


class Server(Connection):
    """A server, with the arguments of Connection. Its methods raise grpc.RpcError, and any thread may call them."""

    def model(self) -> scoring_pb2.GetModelResponse:
        """Describes the model in use, and lists the layouts, classes and kinds of event."""
        return self._call("ScoringService/GetModel", scoring_pb2.GetModelRequest(), scoring_pb2.GetModelResponse)

    def score(
        self, /, clip: Recording, *, explain: bool = False, plain: bool = False, stride: int = 1, **settings: Any
    ) -> scoring_pb2.ScoreClipResponse:
        """Scores a whole recording, which raises no alarm and changes nothing on the server.

        `clip` is a Clip, or a path for Clip.read, or frames for Clip.from_frames. `settings` go to those.
        """
        clip = as_clip(clip, settings)
        request = scoring_pb2.ScoreClipRequest(
            camera=clip.camera, frames=clip.frames, explain=explain, stride=stride, score_kind=_score_kind(plain)
        )
        reply = self._call("ScoringService/ScoreClip", request, scoring_pb2.ScoreClipResponse, _BATCH_TIMEOUT)
        ProblemLog(clip.camera.id or "clip").report_input(reply.problems)
        return reply

    def score_trajectories(
        self,
        /,
        people: Mapping[int, ArrayLike],
        *,
        frames: Mapping[int, Iterable[int]] | None = None,
        camera: str = "",
        plain: bool = False,
        stride: int = 1,
        **settings: Any,
    ) -> scoring_pb2.ScoreTrajectoriesResponse:
        """Scores people who are tracked already, each shaped [frames, joints, 3], by id.

        `frames` has each person's frame numbers, which otherwise count from 0.
        """
        request = scoring_pb2.ScoreTrajectoriesRequest(
            camera=FrameBuilder(camera, **settings).camera,
            trajectories=as_trajectories(people, frames or {}),
            stride=stride,
            score_kind=_score_kind(plain),
        )
        method = "ScoringService/ScoreTrajectories"
        reply = self._call(method, request, scoring_pb2.ScoreTrajectoriesResponse, _BATCH_TIMEOUT)
        ProblemLog(camera or "trajectories").report_input(reply.problems)
        return reply

    def classify(self, /, clip: Recording, **settings: Any) -> classify_pb2.ClassifyResponse:
        """Classifies each person in a recording, given as for `score`. The server's model needs a classifier."""
        clip = as_clip(clip, settings)
        request = classify_pb2.ClassifyRequest(camera=clip.camera, frames=clip.frames)
        return self._call("ClassifyService/Classify", request, classify_pb2.ClassifyResponse, _BATCH_TIMEOUT)

    def watch(self, camera: str = "", cursor: str = "") -> Iterator[events_pb2.WatchEventsResponse]:
        """Yields the starts, updates and ends of events, and misses none over a lost connection.

        The first message has a cursor and no event. Until it has come, any error is raised.
        """
        watch = Watch(self, camera, cursor)
        while True:
            try:
                with self.channel() as channel:
                    yield from filter(watch.accept, watch.call(channel))
                raise ended_early()
            except grpc.RpcError as error:
                time.sleep(watch.backoff.pause_after(error))

    def events(self, /, camera: str = "", *, limit: int | None = None, **filters: Any) -> list[events_pb2.Event]:
        """Lists events, the newest first, without their clips.

        `filters` are fields of ListEventsRequest, such as kinds=["fall"], unmarked=True or since=a datetime.
        """
        page_size = min(limit or _MAX_EVENTS_A_PAGE, _MAX_EVENTS_A_PAGE)
        if isinstance(filters.get("kinds"), str):
            filters["kinds"] = [filters["kinds"]]
        request = events_pb2.ListEventsRequest(camera=camera, page_size=page_size, **_fields(filters))
        events: list[events_pb2.Event] = []
        for page in self._pages("EventService/ListEvents", request, events_pb2.ListEventsResponse):
            events += page.events
            if limit is not None and len(events) >= limit:
                break
        return events[:limit]

    def event(self, id: str) -> events_pb2.Event:
        """Returns one event with its clip."""
        return self._call("EventService/GetEvent", events_pb2.GetEventRequest(id=id), events_pb2.GetEventResponse).event

    def mark(self, id: str, label: str = "", *, false_alarm: bool = False, version: int | None = None) -> int:
        """Records what an event turned out to be. With neither a label nor false_alarm, it removes the mark.

        With a `version`, the event's mark_version, it fails if somebody has marked since. It returns the new one.
        """
        mark = events_pb2.Mark(label=label, false_alarm=false_alarm)
        request = events_pb2.MarkEventRequest(id=id, mark=mark, mark_version=version)
        return self._call("EventService/MarkEvent", request, events_pb2.MarkEventResponse).mark_version

    def acknowledge(self, *ids: str, by: str = "") -> None:
        """Records that somebody has seen these events."""
        request = events_pb2.AcknowledgeEventsRequest(ids=ids, by=by)
        self._call("EventService/AcknowledgeEvents", request, events_pb2.AcknowledgeEventsResponse)

    def close_event(self, id: str, *, by: str = "") -> None:
        """Ends an open event, and acknowledges it."""
        self._call("EventService/CloseEvent", events_pb2.CloseEventRequest(id=id, by=by), events_pb2.CloseEventResponse)

    def labels(self) -> list[str]:
        """Lists the labels that marks have, the most used first."""
        request = events_pb2.ListLabelsRequest()
        return list(self._call("EventService/ListLabels", request, events_pb2.ListLabelsResponse).labels)

    def export_events(self, path: str | Path, camera: str = "", *, by_class: bool = False) -> None:
        """Writes the false alarms, or with `by_class` all the marked events, as a zip of training data."""
        request = events_pb2.ExportEventsRequest(camera=camera, by_class=by_class)
        self._download("EventService/ExportEvents", request, events_pb2.ExportEventsResponse, Path(path))

    def cameras(self) -> list[cameras_pb2.CameraInfo]:
        """Lists the cameras that have streamed or have settings."""
        request = cameras_pb2.ListCamerasRequest()
        pages = self._pages("CameraService/ListCameras", request, cameras_pb2.ListCamerasResponse)
        return [camera for page in pages for camera in page.cameras]

    def camera(self, id: str) -> cameras_pb2.CameraInfo:
        """Returns one camera's settings and status."""
        request = cameras_pb2.GetCameraRequest(camera=id)
        return self._call("CameraService/GetCamera", request, cameras_pb2.GetCameraResponse).camera

    def update_camera(self, /, id: str, *, version: int | None = None, **settings: Any) -> cameras_pb2.CameraSettings:
        """Replaces the named fields of CameraSettings, and returns them all. None clears a field.

        With a `version`, it fails if somebody has changed the settings since.
        """
        request = cameras_pb2.UpdateCameraRequest(
            camera=id, settings=_fields(settings), update_mask={"paths": list(settings)}, version=version
        )
        return self._call("CameraService/UpdateCamera", request, cameras_pb2.UpdateCameraResponse).settings

    def edit_camera(self, /, id: str, **edit: Any) -> cameras_pb2.CameraSettings:
        """Changes one zone, line or kind of event. `edit` is a field of EditCameraRequest, such as put_zone."""
        if len(edit.keys() - {"version"}) != 1:
            raise TypeError("edit_camera makes one change at a time")
        request = cameras_pb2.EditCameraRequest(camera=id, **edit)
        return self._call("CameraService/EditCamera", request, cameras_pb2.EditCameraResponse).settings

    def reset_camera(self, id: str) -> None:
        """Forgets a camera's calibration and alarm level."""
        request = cameras_pb2.ResetCameraRequest(camera=id)
        self._call("CameraService/ResetCamera", request, cameras_pb2.ResetCameraResponse)

    def delete_camera(self, id: str) -> None:
        """Deletes all that is held about a camera."""
        request = cameras_pb2.DeleteCameraRequest(camera=id)
        self._call("CameraService/DeleteCamera", request, cameras_pb2.DeleteCameraResponse)

    def export_recordings(
        self, path: str | Path, camera: str = "", *, since: datetime | None = None, until: datetime | None = None
    ) -> None:
        """Writes what has been recorded as a zip of training data."""
        request = cameras_pb2.ExportRecordingsRequest(camera=camera, **_fields({"since": since, "until": until}))
        self._download("CameraService/ExportRecordings", request, cameras_pb2.ExportRecordingsResponse, Path(path))

    def _call(self, method: str, request: Message, reply: type[_Reply], timeout: float = _RECORD_TIMEOUT) -> _Reply:
        with self.channel() as channel:
            call = channel.unary_unary(f"/skelwatch.v1.{method}", serialize, reply.FromString)
            response: _Reply = call(request, metadata=self.metadata(), timeout=timeout)
        return response

    def _pages(self, method: str, request: Any, reply: type[Any]) -> Iterator[Any]:
        while True:
            page = self._call(method, request, reply)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _download(self, method: str, request: Message, reply: type[Message], path: Path) -> None:
        """Replaces the file only once the new one is whole."""
        partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
        try:
            with self.channel() as channel, partial.open("wb") as file:
                call = channel.unary_stream(f"/skelwatch.v1.{method}", serialize, reply.FromString)
                for piece in call(request, metadata=self.metadata(), timeout=_BATCH_TIMEOUT):
                    file.write(piece.data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _score_kind(plain: bool) -> scoring_pb2.ScoreKind:
    return scoring_pb2.SCORE_KIND_PLAIN if plain else scoring_pb2.SCORE_KIND_UNSPECIFIED


def _fields(values: dict[str, Any]) -> dict[str, Any]:
    """Converts datetimes. One without a zone is local time, as in Python, where protobuf would take it for UTC."""
    return {name: _timestamp(value) if isinstance(value, datetime) else value for name, value in values.items()}


def _timestamp(moment: datetime) -> Timestamp:
    timestamp = Timestamp()
    timestamp.FromDatetime(moment.astimezone())
    return timestamp
