from google.protobuf import timestamp_pb2 as _timestamp_pb2
from skelwatch.v1 import events_pb2 as _events_pb2
from skelwatch.v1 import findings_pb2 as _findings_pb2
from skelwatch.v1 import pose_pb2 as _pose_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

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
    def __init__(self, camera: _Optional[_Union[_pose_pb2.Camera, _Mapping]] = ..., frame: _Optional[_Union[_pose_pb2.Frame, _Mapping]] = ..., explain: bool = ..., score_kind: _Optional[_Union[ScoreKind, str]] = ..., sender: _Optional[str] = ..., replay: bool = ...) -> None: ...

class StreamResponse(_message.Message):
    __slots__ = ("frame", "score", "detections", "warming_up", "model", "refusal", "events", "problems")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    WARMING_UP_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    frame: int
    score: float
    detections: _containers.RepeatedCompositeFieldContainer[DetectionScore]
    warming_up: bool
    model: str
    refusal: Refusal
    events: _containers.RepeatedCompositeFieldContainer[_events_pb2.Event]
    problems: _containers.RepeatedCompositeFieldContainer[_pose_pb2.InputProblem]
    def __init__(self, frame: _Optional[int] = ..., score: _Optional[float] = ..., detections: _Optional[_Iterable[_Union[DetectionScore, _Mapping]]] = ..., warming_up: bool = ..., model: _Optional[str] = ..., refusal: _Optional[_Union[Refusal, _Mapping]] = ..., events: _Optional[_Iterable[_Union[_events_pb2.Event, _Mapping]]] = ..., problems: _Optional[_Iterable[_Union[_pose_pb2.InputProblem, _Mapping]]] = ...) -> None: ...

class StreamCamerasRequest(_message.Message):
    __slots__ = ("channels",)
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    channels: _containers.RepeatedCompositeFieldContainer[ChannelRequest]
    def __init__(self, channels: _Optional[_Iterable[_Union[ChannelRequest, _Mapping]]] = ...) -> None: ...

class ChannelRequest(_message.Message):
    __slots__ = ("channel", "request", "close")
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    channel: int
    request: StreamRequest
    close: bool
    def __init__(self, channel: _Optional[int] = ..., request: _Optional[_Union[StreamRequest, _Mapping]] = ..., close: bool = ...) -> None: ...

class StreamCamerasResponse(_message.Message):
    __slots__ = ("channels",)
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    channels: _containers.RepeatedCompositeFieldContainer[ChannelResponse]
    def __init__(self, channels: _Optional[_Iterable[_Union[ChannelResponse, _Mapping]]] = ...) -> None: ...

class ChannelResponse(_message.Message):
    __slots__ = ("channel", "response", "error")
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    channel: int
    response: StreamResponse
    error: ChannelError
    def __init__(self, channel: _Optional[int] = ..., response: _Optional[_Union[StreamResponse, _Mapping]] = ..., error: _Optional[_Union[ChannelError, _Mapping]] = ...) -> None: ...

class ChannelError(_message.Message):
    __slots__ = ("code", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...

class DetectionScore(_message.Message):
    __slots__ = ("track", "score", "explanation", "motionless", "acts")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    MOTIONLESS_FIELD_NUMBER: _ClassVar[int]
    ACTS_FIELD_NUMBER: _ClassVar[int]
    track: int
    score: float
    explanation: _findings_pb2.Explanation
    motionless: bool
    acts: _findings_pb2.Acts
    def __init__(self, track: _Optional[int] = ..., score: _Optional[float] = ..., explanation: _Optional[_Union[_findings_pb2.Explanation, _Mapping]] = ..., motionless: bool = ..., acts: _Optional[_Union[_findings_pb2.Acts, _Mapping]] = ...) -> None: ...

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
    def __init__(self, camera: _Optional[_Union[_pose_pb2.Camera, _Mapping]] = ..., frames: _Optional[_Iterable[_Union[_pose_pb2.Frame, _Mapping]]] = ..., stride: _Optional[int] = ..., score_kind: _Optional[_Union[ScoreKind, str]] = ..., explain: bool = ...) -> None: ...

class ScoreClipResponse(_message.Message):
    __slots__ = ("frames", "model", "problems", "warming_up")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    WARMING_UP_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedCompositeFieldContainer[FrameScore]
    model: str
    problems: _containers.RepeatedCompositeFieldContainer[_pose_pb2.InputProblem]
    warming_up: bool
    def __init__(self, frames: _Optional[_Iterable[_Union[FrameScore, _Mapping]]] = ..., model: _Optional[str] = ..., problems: _Optional[_Iterable[_Union[_pose_pb2.InputProblem, _Mapping]]] = ..., warming_up: bool = ...) -> None: ...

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
    __slots__ = ("trajectories", "frames", "scores", "model", "problems")
    TRAJECTORIES_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    trajectories: _containers.RepeatedCompositeFieldContainer[TrajectoryScores]
    frames: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[float]
    model: str
    problems: _containers.RepeatedCompositeFieldContainer[_pose_pb2.InputProblem]
    def __init__(self, trajectories: _Optional[_Iterable[_Union[TrajectoryScores, _Mapping]]] = ..., frames: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[float]] = ..., model: _Optional[str] = ..., problems: _Optional[_Iterable[_Union[_pose_pb2.InputProblem, _Mapping]]] = ...) -> None: ...

class TrajectoryScores(_message.Message):
    __slots__ = ("track", "frames", "scores", "acts")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    ACTS_FIELD_NUMBER: _ClassVar[int]
    track: int
    frames: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[float]
    acts: _containers.RepeatedCompositeFieldContainer[_findings_pb2.Acts]
    def __init__(self, track: _Optional[int] = ..., frames: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[float]] = ..., acts: _Optional[_Iterable[_Union[_findings_pb2.Acts, _Mapping]]] = ...) -> None: ...

class ExportModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExportModelResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class GetModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetModelResponse(_message.Message):
    __slots__ = ("id", "window", "horizon", "global_hidden", "local_hidden", "width", "height", "fps", "classes", "load_time", "kernel", "server_version", "layouts", "event_kinds")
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
    EVENT_KINDS_FIELD_NUMBER: _ClassVar[int]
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
    event_kinds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., window: _Optional[int] = ..., horizon: _Optional[int] = ..., global_hidden: _Optional[int] = ..., local_hidden: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., fps: _Optional[float] = ..., classes: _Optional[_Iterable[str]] = ..., load_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., kernel: _Optional[str] = ..., server_version: _Optional[str] = ..., layouts: _Optional[_Iterable[str]] = ..., event_kinds: _Optional[_Iterable[str]] = ...) -> None: ...
