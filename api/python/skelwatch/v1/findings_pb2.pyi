from skelwatch.v1 import pose_pb2 as _pose_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Explanation(_message.Message):
    __slots__ = ("factors", "joint_errors", "reconstructed_joints", "reconstructed_box", "predicted_joints", "predicted_box", "score_factors", "act", "act_probability")
    FACTORS_FIELD_NUMBER: _ClassVar[int]
    JOINT_ERRORS_FIELD_NUMBER: _ClassVar[int]
    RECONSTRUCTED_JOINTS_FIELD_NUMBER: _ClassVar[int]
    RECONSTRUCTED_BOX_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_JOINTS_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FACTORS_FIELD_NUMBER: _ClassVar[int]
    ACT_FIELD_NUMBER: _ClassVar[int]
    ACT_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    factors: _containers.RepeatedCompositeFieldContainer[Factor]
    joint_errors: _containers.RepeatedScalarFieldContainer[float]
    reconstructed_joints: _containers.RepeatedScalarFieldContainer[float]
    reconstructed_box: _pose_pb2.Box
    predicted_joints: _containers.RepeatedScalarFieldContainer[float]
    predicted_box: _pose_pb2.Box
    score_factors: _containers.RepeatedCompositeFieldContainer[Factor]
    act: str
    act_probability: float
    def __init__(self, factors: _Optional[_Iterable[_Union[Factor, _Mapping]]] = ..., joint_errors: _Optional[_Iterable[float]] = ..., reconstructed_joints: _Optional[_Iterable[float]] = ..., reconstructed_box: _Optional[_Union[_pose_pb2.Box, _Mapping]] = ..., predicted_joints: _Optional[_Iterable[float]] = ..., predicted_box: _Optional[_Union[_pose_pb2.Box, _Mapping]] = ..., score_factors: _Optional[_Iterable[_Union[Factor, _Mapping]]] = ..., act: _Optional[str] = ..., act_probability: _Optional[float] = ...) -> None: ...

class Acts(_message.Message):
    __slots__ = ("fall", "lying", "fight", "run", "ride", "taught")
    FALL_FIELD_NUMBER: _ClassVar[int]
    LYING_FIELD_NUMBER: _ClassVar[int]
    FIGHT_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    RIDE_FIELD_NUMBER: _ClassVar[int]
    TAUGHT_FIELD_NUMBER: _ClassVar[int]
    fall: float
    lying: float
    fight: float
    run: float
    ride: float
    taught: _containers.RepeatedCompositeFieldContainer[TaughtAct]
    def __init__(self, fall: _Optional[float] = ..., lying: _Optional[float] = ..., fight: _Optional[float] = ..., run: _Optional[float] = ..., ride: _Optional[float] = ..., taught: _Optional[_Iterable[_Union[TaughtAct, _Mapping]]] = ...) -> None: ...

class TaughtAct(_message.Message):
    __slots__ = ("name", "probability")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    name: str
    probability: float
    def __init__(self, name: _Optional[str] = ..., probability: _Optional[float] = ...) -> None: ...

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
