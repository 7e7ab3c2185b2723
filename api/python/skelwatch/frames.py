"""Builds one camera's Frame messages."""

from collections.abc import Iterable
from typing import Any

from skelwatch.people import People, Size, read_people
from skelwatch.v1 import pose_pb2


class FrameBuilder:
    """Numbers a camera's frames, and keeps the Camera message that says how to read them.

    The arguments are those of skelwatch.Camera.
    """

    def __init__(
        self,
        id: str = "",
        *,
        resolution: tuple[int, int] | None = None,
        letterbox: Size | None = (1, 1),
        **settings: Any,
    ) -> None:
        width, height = resolution or (0, 0)
        #: When an estimator's result changes it, it is replaced and not modified.
        self.camera = pose_pb2.Camera(id=id, width=width, height=height, **settings)
        self._letterbox = letterbox
        self._next_number = 0

    def build(
        self, result: Any, tracks: Iterable[int] | None = None, number: int | None = None, time: float | None = None
    ) -> pose_pb2.Frame:
        people = read_people(result, tracks, (self.camera.width, self.camera.height), self._letterbox)
        self._describe(people)
        # The server could count, but another replica would start from 0 again.
        frame = pose_pb2.Frame(number=self._next_number if number is None else number)
        self._next_number = frame.number + 1
        if time is not None:
            frame.time.FromNanoseconds(round(time * 1e9))
        for index, skeleton in enumerate(people.skeletons):
            track = None if people.tracks is None else people.tracks[index]
            frame.detections.add(joints=skeleton.ravel().tolist(), track=track)
        return frame

    def _describe(self, people: People) -> None:
        if people.resolution is None:
            return
        camera = pose_pb2.Camera()
        camera.CopyFrom(self.camera)
        camera.width, camera.height = people.resolution
        camera.fractions = False
        if camera.axes:
            camera.axes = "xy"
        if people.layout:
            camera.layout = people.layout
            camera.ClearField("joint_names")
        if camera != self.camera:
            self.camera = camera
