from skelwatch.v1 import pose_pb2 as _pose_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Explanation(_message.Message):
    __slots__ = ("factors", "joint_errors", "reconstructed_joints", "reconstructed_box", "predicted_joints", "predicted_box")
    FACTORS_FIELD_NUMBER: _ClassVar[int]
    JOINT_ERRORS_FIELD_NUMBER: _ClassVar[int]
    RECONSTRUCTED_JOINTS_FIELD_NUMBER: _ClassVar[int]
    RECONSTRUCTED_BOX_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_JOINTS_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_BOX_FIELD_NUMBER: _ClassVar[int]
    factors: _containers.RepeatedCompositeFieldContainer[Factor]
    joint_errors: _containers.RepeatedScalarFieldContainer[float]
    reconstructed_joints: _containers.RepeatedScalarFieldContainer[float]
    reconstructed_box: _pose_pb2.Box
    predicted_joints: _containers.RepeatedScalarFieldContainer[float]
    predicted_box: _pose_pb2.Box
    def __init__(self, factors: _Optional[_Iterable[_Union[Factor, _Mapping]]] = ..., joint_errors: _Optional[_Iterable[float]] = ..., reconstructed_joints: _Optional[_Iterable[float]] = ..., reconstructed_box: _Optional[_Union[_pose_pb2.Box, _Mapping]] = ..., predicted_joints: _Optional[_Iterable[float]] = ..., predicted_box: _Optional[_Union[_pose_pb2.Box, _Mapping]] = ...) -> None: ...

class Factor(_message.Message):
    __slots__ = ("name", "share")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    name: str
    share: float
    def __init__(self, name: _Optional[str] = ..., share: _Optional[float] = ...) -> None: ...

class Classification(_message.Message):
    __slots__ = ("label", "top")
    LABEL_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    label: str
    top: _containers.RepeatedCompositeFieldContainer[ClassProbability]
    def __init__(self, label: _Optional[str] = ..., top: _Optional[_Iterable[_Union[ClassProbability, _Mapping]]] = ...) -> None: ...

class ClassProbability(_message.Message):
    __slots__ = ("name", "probability")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    name: str
    probability: float
    def __init__(self, name: _Optional[str] = ..., probability: _Optional[float] = ...) -> None: ...
