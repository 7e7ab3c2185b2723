from skelwatch.v1 import findings_pb2 as _findings_pb2
from skelwatch.v1 import pose_pb2 as _pose_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClassifyRequest(_message.Message):
    __slots__ = ("camera", "trajectories", "frames")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TRAJECTORIES_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    camera: _pose_pb2.Camera
    trajectories: _containers.RepeatedCompositeFieldContainer[_pose_pb2.Trajectory]
    frames: _containers.RepeatedCompositeFieldContainer[_pose_pb2.Frame]
    def __init__(self, camera: _Optional[_Union[_pose_pb2.Camera, _Mapping]] = ..., trajectories: _Optional[_Iterable[_Union[_pose_pb2.Trajectory, _Mapping]]] = ..., frames: _Optional[_Iterable[_Union[_pose_pb2.Frame, _Mapping]]] = ...) -> None: ...

class ClassifyResponse(_message.Message):
    __slots__ = ("people", "model")
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    people: _containers.RepeatedCompositeFieldContainer[PersonClassification]
    model: str
    def __init__(self, people: _Optional[_Iterable[_Union[PersonClassification, _Mapping]]] = ..., model: _Optional[str] = ...) -> None: ...

class PersonClassification(_message.Message):
    __slots__ = ("track", "classification")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    CLASSIFICATION_FIELD_NUMBER: _ClassVar[int]
    track: int
    classification: _findings_pb2.Classification
    def __init__(self, track: _Optional[int] = ..., classification: _Optional[_Union[_findings_pb2.Classification, _Mapping]] = ...) -> None: ...
