import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from skelwatch.v1 import events_pb2 as _events_pb2
from skelwatch.v1 import findings_pb2 as _findings_pb2
from skelwatch.v1 import pose_pb2 as _pose_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ScoreKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SCORE_KIND_UNSPECIFIED: _ClassVar[ScoreKind]
    SCORE_KIND_CALIBRATED: _ClassVar[ScoreKind]
    SCORE_KIND_PLAIN: _ClassVar[ScoreKind]

class RefusalReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REFUSAL_REASON_UNSPECIFIED: _ClassVar[RefusalReason]
    REFUSAL_REASON_JOINT_COUNT: _ClassVar[RefusalReason]
    REFUSAL_REASON_BAD_VALUE: _ClassVar[RefusalReason]
    REFUSAL_REASON_OUT_OF_ORDER: _ClassVar[RefusalReason]
    REFUSAL_REASON_DUPLICATE_TRACK: _ClassVar[RefusalReason]
    REFUSAL_REASON_TOO_MANY_PEOPLE: _ClassVar[RefusalReason]
SCORE_KIND_UNSPECIFIED: ScoreKind
SCORE_KIND_CALIBRATED: ScoreKind
SCORE_KIND_PLAIN: ScoreKind
REFUSAL_REASON_UNSPECIFIED: RefusalReason
REFUSAL_REASON_JOINT_COUNT: RefusalReason
REFUSAL_REASON_BAD_VALUE: RefusalReason
REFUSAL_REASON_OUT_OF_ORDER: RefusalReason
REFUSAL_REASON_DUPLICATE_TRACK: RefusalReason
REFUSAL_REASON_TOO_MANY_PEOPLE: RefusalReason

class StreamRequest(_message.Message):
    __slots__ = ("camera", "frame", "explain", "score_kind", "sender", "replay")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    SCORE_KIND_FIELD_NUMBER: _ClassVar[int]
    SENDER_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    camera: _pose_pb2.Camera
    frame: _pose_pb2.Frame
    explain: bool
    score_kind: ScoreKind
    sender: str
    replay: bool
    def __init__(self, camera: _Optional[_Union[_pose_pb2.Camera, _Mapping]] = ..., frame: _Optional[_Union[_pose_pb2.Frame, _Mapping]] = ..., explain: _Optional[bool] = ..., score_kind: _Optional[_Union[ScoreKind, str]] = ..., sender: _Optional[str] = ..., replay: _Optional[bool] = ...) -> None: ...

class StreamResponse(_message.Message):
    __slots__ = ("frame", "score", "detections", "warming_up", "model", "refusal", "events")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    WARMING_UP_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    frame: int
    score: float
    detections: _containers.RepeatedCompositeFieldContainer[DetectionScore]
    warming_up: bool
    model: str
    refusal: Refusal
    events: _containers.RepeatedCompositeFieldContainer[_events_pb2.Event]
    def __init__(self, frame: _Optional[int] = ..., score: _Optional[float] = ..., detections: _Optional[_Iterable[_Union[DetectionScore, _Mapping]]] = ..., warming_up: _Optional[bool] = ..., model: _Optional[str] = ..., refusal: _Optional[_Union[Refusal, _Mapping]] = ..., events: _Optional[_Iterable[_Union[_events_pb2.Event, _Mapping]]] = ...) -> None: ...

class DetectionScore(_message.Message):
    __slots__ = ("track", "score", "explanation", "motionless")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    MOTIONLESS_FIELD_NUMBER: _ClassVar[int]
    track: int
    score: float
    explanation: _findings_pb2.Explanation
    motionless: bool
    def __init__(self, track: _Optional[int] = ..., score: _Optional[float] = ..., explanation: _Optional[_Union[_findings_pb2.Explanation, _Mapping]] = ..., motionless: _Optional[bool] = ...) -> None: ...

class Refusal(_message.Message):
    __slots__ = ("reason", "field", "message")
    REASON_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    reason: RefusalReason
    field: str
    message: str
    def __init__(self, reason: _Optional[_Union[RefusalReason, str]] = ..., field: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class ScoreClipRequest(_message.Message):
    __slots__ = ("camera", "frames", "stride", "score_kind", "explain")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    SCORE_KIND_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    camera: _pose_pb2.Camera
    frames: _containers.RepeatedCompositeFieldContainer[_pose_pb2.Frame]
    stride: int
    score_kind: ScoreKind
    explain: bool
    def __init__(self, camera: _Optional[_Union[_pose_pb2.Camera, _Mapping]] = ..., frames: _Optional[_Iterable[_Union[_pose_pb2.Frame, _Mapping]]] = ..., stride: _Optional[int] = ..., score_kind: _Optional[_Union[ScoreKind, str]] = ..., explain: _Optional[bool] = ...) -> None: ...

class ScoreClipResponse(_message.Message):
    __slots__ = ("frames", "model")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedCompositeFieldContainer[FrameScore]
    model: str
    def __init__(self, frames: _Optional[_Iterable[_Union[FrameScore, _Mapping]]] = ..., model: _Optional[str] = ...) -> None: ...

class FrameScore(_message.Message):
    __slots__ = ("frame", "score", "detections")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    frame: int
    score: float
    detections: _containers.RepeatedCompositeFieldContainer[DetectionScore]
    def __init__(self, frame: _Optional[int] = ..., score: _Optional[float] = ..., detections: _Optional[_Iterable[_Union[DetectionScore, _Mapping]]] = ...) -> None: ...

class ScoreTrajectoriesRequest(_message.Message):
    __slots__ = ("camera", "trajectories", "stride", "score_kind")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TRAJECTORIES_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    SCORE_KIND_FIELD_NUMBER: _ClassVar[int]
    camera: _pose_pb2.Camera
    trajectories: _containers.RepeatedCompositeFieldContainer[_pose_pb2.Trajectory]
    stride: int
    score_kind: ScoreKind
    def __init__(self, camera: _Optional[_Union[_pose_pb2.Camera, _Mapping]] = ..., trajectories: _Optional[_Iterable[_Union[_pose_pb2.Trajectory, _Mapping]]] = ..., stride: _Optional[int] = ..., score_kind: _Optional[_Union[ScoreKind, str]] = ...) -> None: ...

class ScoreTrajectoriesResponse(_message.Message):
    __slots__ = ("trajectories", "frames", "scores", "model")
    TRAJECTORIES_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    trajectories: _containers.RepeatedCompositeFieldContainer[TrajectoryScores]
    frames: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[float]
    model: str
    def __init__(self, trajectories: _Optional[_Iterable[_Union[TrajectoryScores, _Mapping]]] = ..., frames: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[float]] = ..., model: _Optional[str] = ...) -> None: ...

class TrajectoryScores(_message.Message):
    __slots__ = ("track", "frames", "scores")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    track: int
    frames: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, track: _Optional[int] = ..., frames: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[float]] = ...) -> None: ...

class GetModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetModelResponse(_message.Message):
    __slots__ = ("id", "window", "horizon", "global_hidden", "local_hidden", "width", "height", "fps", "classes", "load_time", "kernel", "server_version", "layouts")
    ID_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    HORIZON_FIELD_NUMBER: _ClassVar[int]
    GLOBAL_HIDDEN_FIELD_NUMBER: _ClassVar[int]
    LOCAL_HIDDEN_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FPS_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    LOAD_TIME_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    SERVER_VERSION_FIELD_NUMBER: _ClassVar[int]
    LAYOUTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    window: int
    horizon: int
    global_hidden: int
    local_hidden: int
    width: int
    height: int
    fps: float
    classes: _containers.RepeatedScalarFieldContainer[str]
    load_time: _timestamp_pb2.Timestamp
    kernel: str
    server_version: str
    layouts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., window: _Optional[int] = ..., horizon: _Optional[int] = ..., global_hidden: _Optional[int] = ..., local_hidden: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., fps: _Optional[float] = ..., classes: _Optional[_Iterable[str]] = ..., load_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., kernel: _Optional[str] = ..., server_version: _Optional[str] = ..., layouts: _Optional[_Iterable[str]] = ...) -> None: ...
