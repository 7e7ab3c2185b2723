from google.protobuf import field_mask_pb2 as _field_mask_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from skelwatch.v1 import events_pb2 as _events_pb2
from skelwatch.v1 import pose_pb2 as _pose_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Sensitivity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SENSITIVITY_UNSPECIFIED: _ClassVar[Sensitivity]
    SENSITIVITY_LOW: _ClassVar[Sensitivity]
    SENSITIVITY_HIGH: _ClassVar[Sensitivity]

class Direction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DIRECTION_UNSPECIFIED: _ClassVar[Direction]
    DIRECTION_LEFT_TO_RIGHT: _ClassVar[Direction]
    DIRECTION_RIGHT_TO_LEFT: _ClassVar[Direction]
SENSITIVITY_UNSPECIFIED: Sensitivity
SENSITIVITY_LOW: Sensitivity
SENSITIVITY_HIGH: Sensitivity
DIRECTION_UNSPECIFIED: Direction
DIRECTION_LEFT_TO_RIGHT: Direction
DIRECTION_RIGHT_TO_LEFT: Direction

class CameraInfo(_message.Message):
    __slots__ = ("id", "settings", "status", "events", "marked_events", "false_alarms")
    ID_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    MARKED_EVENTS_FIELD_NUMBER: _ClassVar[int]
    FALSE_ALARMS_FIELD_NUMBER: _ClassVar[int]
    id: str
    settings: CameraSettings
    status: CameraStatus
    events: int
    marked_events: int
    false_alarms: int
    def __init__(self, id: _Optional[str] = ..., settings: _Optional[_Union[CameraSettings, _Mapping]] = ..., status: _Optional[_Union[CameraStatus, _Mapping]] = ..., events: _Optional[int] = ..., marked_events: _Optional[int] = ..., false_alarms: _Optional[int] = ...) -> None: ...

class CameraSettings(_message.Message):
    __slots__ = ("false_alarms_per_hour", "ignore_zones", "schedule", "mute_until", "record", "frozen", "reset_time", "incident_times", "display_name", "footage_url", "fixed_level", "kinds", "zones", "lines", "version", "closed_events")
    class KindsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: KindSettings
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[KindSettings, _Mapping]] = ...) -> None: ...
    FALSE_ALARMS_PER_HOUR_FIELD_NUMBER: _ClassVar[int]
    IGNORE_ZONES_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    MUTE_UNTIL_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    RESET_TIME_FIELD_NUMBER: _ClassVar[int]
    INCIDENT_TIMES_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    FOOTAGE_URL_FIELD_NUMBER: _ClassVar[int]
    FIXED_LEVEL_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    ZONES_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CLOSED_EVENTS_FIELD_NUMBER: _ClassVar[int]
    false_alarms_per_hour: float
    ignore_zones: _containers.RepeatedCompositeFieldContainer[Zone]
    schedule: Schedule
    mute_until: _timestamp_pb2.Timestamp
    record: bool
    frozen: bool
    reset_time: _timestamp_pb2.Timestamp
    incident_times: _containers.RepeatedCompositeFieldContainer[_timestamp_pb2.Timestamp]
    display_name: str
    footage_url: str
    fixed_level: float
    kinds: _containers.MessageMap[str, KindSettings]
    zones: _containers.RepeatedCompositeFieldContainer[Zone]
    lines: _containers.RepeatedCompositeFieldContainer[Line]
    version: int
    closed_events: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, false_alarms_per_hour: _Optional[float] = ..., ignore_zones: _Optional[_Iterable[_Union[Zone, _Mapping]]] = ..., schedule: _Optional[_Union[Schedule, _Mapping]] = ..., mute_until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., record: bool = ..., frozen: bool = ..., reset_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., incident_times: _Optional[_Iterable[_Union[_timestamp_pb2.Timestamp, _Mapping]]] = ..., display_name: _Optional[str] = ..., footage_url: _Optional[str] = ..., fixed_level: _Optional[float] = ..., kinds: _Optional[_Mapping[str, KindSettings]] = ..., zones: _Optional[_Iterable[_Union[Zone, _Mapping]]] = ..., lines: _Optional[_Iterable[_Union[Line, _Mapping]]] = ..., version: _Optional[int] = ..., closed_events: _Optional[_Iterable[str]] = ...) -> None: ...

class KindSettings(_message.Message):
    __slots__ = ("off", "sensitivity", "schedule")
    OFF_FIELD_NUMBER: _ClassVar[int]
    SENSITIVITY_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    off: bool
    sensitivity: Sensitivity
    schedule: Schedule
    def __init__(self, off: bool = ..., sensitivity: _Optional[_Union[Sensitivity, str]] = ..., schedule: _Optional[_Union[Schedule, _Mapping]] = ...) -> None: ...

class Zone(_message.Message):
    __slots__ = ("corners", "name", "ignore", "allow_lying", "intrusion", "loitering_seconds", "crowd_limit", "schedule")
    CORNERS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    ALLOW_LYING_FIELD_NUMBER: _ClassVar[int]
    INTRUSION_FIELD_NUMBER: _ClassVar[int]
    LOITERING_SECONDS_FIELD_NUMBER: _ClassVar[int]
    CROWD_LIMIT_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    corners: _containers.RepeatedCompositeFieldContainer[Point]
    name: str
    ignore: bool
    allow_lying: bool
    intrusion: bool
    loitering_seconds: float
    crowd_limit: int
    schedule: Schedule
    def __init__(self, corners: _Optional[_Iterable[_Union[Point, _Mapping]]] = ..., name: _Optional[str] = ..., ignore: bool = ..., allow_lying: bool = ..., intrusion: bool = ..., loitering_seconds: _Optional[float] = ..., crowd_limit: _Optional[int] = ..., schedule: _Optional[_Union[Schedule, _Mapping]] = ...) -> None: ...

class Line(_message.Message):
    __slots__ = ("name", "start", "end", "direction", "schedule")
    NAME_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    name: str
    start: Point
    end: Point
    direction: Direction
    schedule: Schedule
    def __init__(self, name: _Optional[str] = ..., start: _Optional[_Union[Point, _Mapping]] = ..., end: _Optional[_Union[Point, _Mapping]] = ..., direction: _Optional[_Union[Direction, str]] = ..., schedule: _Optional[_Union[Schedule, _Mapping]] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class Schedule(_message.Message):
    __slots__ = ("periods", "time_zone")
    PERIODS_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    periods: _containers.RepeatedScalarFieldContainer[str]
    time_zone: str
    def __init__(self, periods: _Optional[_Iterable[str]] = ..., time_zone: _Optional[str] = ...) -> None: ...

class CameraStatus(_message.Message):
    __slots__ = ("streaming", "report_time", "last_frame_time", "replica", "width", "height", "model", "warming_up", "warm_up_progress", "observed_seconds", "drift", "alarm_level", "false_alarms_per_hour", "supported_false_alarms_per_hour", "watched_hours", "armed", "open_event", "recent_scores", "noisy", "open_events", "clock_skew_seconds", "problems", "frames_per_second")
    STREAMING_FIELD_NUMBER: _ClassVar[int]
    REPORT_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_FRAME_TIME_FIELD_NUMBER: _ClassVar[int]
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    WARMING_UP_FIELD_NUMBER: _ClassVar[int]
    WARM_UP_PROGRESS_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    DRIFT_FIELD_NUMBER: _ClassVar[int]
    ALARM_LEVEL_FIELD_NUMBER: _ClassVar[int]
    FALSE_ALARMS_PER_HOUR_FIELD_NUMBER: _ClassVar[int]
    SUPPORTED_FALSE_ALARMS_PER_HOUR_FIELD_NUMBER: _ClassVar[int]
    WATCHED_HOURS_FIELD_NUMBER: _ClassVar[int]
    ARMED_FIELD_NUMBER: _ClassVar[int]
    OPEN_EVENT_FIELD_NUMBER: _ClassVar[int]
    RECENT_SCORES_FIELD_NUMBER: _ClassVar[int]
    NOISY_FIELD_NUMBER: _ClassVar[int]
    OPEN_EVENTS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_SKEW_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    FRAMES_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    streaming: bool
    report_time: _timestamp_pb2.Timestamp
    last_frame_time: _timestamp_pb2.Timestamp
    replica: str
    width: int
    height: int
    model: str
    warming_up: bool
    warm_up_progress: float
    observed_seconds: float
    drift: float
    alarm_level: float
    false_alarms_per_hour: float
    supported_false_alarms_per_hour: float
    watched_hours: float
    armed: bool
    open_event: str
    recent_scores: _containers.RepeatedScalarFieldContainer[float]
    noisy: bool
    open_events: _containers.RepeatedCompositeFieldContainer[_events_pb2.Event]
    clock_skew_seconds: float
    problems: _containers.RepeatedCompositeFieldContainer[_pose_pb2.InputProblem]
    frames_per_second: float
    def __init__(self, streaming: bool = ..., report_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., last_frame_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., replica: _Optional[str] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., model: _Optional[str] = ..., warming_up: bool = ..., warm_up_progress: _Optional[float] = ..., observed_seconds: _Optional[float] = ..., drift: _Optional[float] = ..., alarm_level: _Optional[float] = ..., false_alarms_per_hour: _Optional[float] = ..., supported_false_alarms_per_hour: _Optional[float] = ..., watched_hours: _Optional[float] = ..., armed: bool = ..., open_event: _Optional[str] = ..., recent_scores: _Optional[_Iterable[float]] = ..., noisy: bool = ..., open_events: _Optional[_Iterable[_Union[_events_pb2.Event, _Mapping]]] = ..., clock_skew_seconds: _Optional[float] = ..., problems: _Optional[_Iterable[_Union[_pose_pb2.InputProblem, _Mapping]]] = ..., frames_per_second: _Optional[float] = ...) -> None: ...

class ListCamerasRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListCamerasResponse(_message.Message):
    __slots__ = ("cameras", "next_page_token")
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedCompositeFieldContainer[CameraInfo]
    next_page_token: str
    def __init__(self, cameras: _Optional[_Iterable[_Union[CameraInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetCameraRequest(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: str
    def __init__(self, camera: _Optional[str] = ...) -> None: ...

class GetCameraResponse(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: CameraInfo
    def __init__(self, camera: _Optional[_Union[CameraInfo, _Mapping]] = ...) -> None: ...

class UpdateCameraRequest(_message.Message):
    __slots__ = ("camera", "settings", "update_mask", "version")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    UPDATE_MASK_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    camera: str
    settings: CameraSettings
    update_mask: _field_mask_pb2.FieldMask
    version: int
    def __init__(self, camera: _Optional[str] = ..., settings: _Optional[_Union[CameraSettings, _Mapping]] = ..., update_mask: _Optional[_Union[_field_mask_pb2.FieldMask, _Mapping]] = ..., version: _Optional[int] = ...) -> None: ...

class UpdateCameraResponse(_message.Message):
    __slots__ = ("settings",)
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    settings: CameraSettings
    def __init__(self, settings: _Optional[_Union[CameraSettings, _Mapping]] = ...) -> None: ...

class EditCameraRequest(_message.Message):
    __slots__ = ("camera", "version", "put_zone", "remove_zone", "put_line", "remove_line", "put_kind")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    PUT_ZONE_FIELD_NUMBER: _ClassVar[int]
    REMOVE_ZONE_FIELD_NUMBER: _ClassVar[int]
    PUT_LINE_FIELD_NUMBER: _ClassVar[int]
    REMOVE_LINE_FIELD_NUMBER: _ClassVar[int]
    PUT_KIND_FIELD_NUMBER: _ClassVar[int]
    camera: str
    version: int
    put_zone: Zone
    remove_zone: str
    put_line: Line
    remove_line: str
    put_kind: KindEdit
    def __init__(self, camera: _Optional[str] = ..., version: _Optional[int] = ..., put_zone: _Optional[_Union[Zone, _Mapping]] = ..., remove_zone: _Optional[str] = ..., put_line: _Optional[_Union[Line, _Mapping]] = ..., remove_line: _Optional[str] = ..., put_kind: _Optional[_Union[KindEdit, _Mapping]] = ...) -> None: ...

class KindEdit(_message.Message):
    __slots__ = ("kind", "settings")
    KIND_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    kind: str
    settings: KindSettings
    def __init__(self, kind: _Optional[str] = ..., settings: _Optional[_Union[KindSettings, _Mapping]] = ...) -> None: ...

class EditCameraResponse(_message.Message):
    __slots__ = ("settings",)
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    settings: CameraSettings
    def __init__(self, settings: _Optional[_Union[CameraSettings, _Mapping]] = ...) -> None: ...

class ResetCameraRequest(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: str
    def __init__(self, camera: _Optional[str] = ...) -> None: ...

class ResetCameraResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DeleteCameraRequest(_message.Message):
    __slots__ = ("camera",)
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    camera: str
    def __init__(self, camera: _Optional[str] = ...) -> None: ...

class DeleteCameraResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExportRecordingsRequest(_message.Message):
    __slots__ = ("camera", "since", "until", "without_false_alarms")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_FALSE_ALARMS_FIELD_NUMBER: _ClassVar[int]
    camera: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    without_false_alarms: bool
    def __init__(self, camera: _Optional[str] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., without_false_alarms: bool = ...) -> None: ...

class ExportRecordingsResponse(_message.Message):
    __slots__ = ("data", "notes")
    DATA_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, data: _Optional[bytes] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...
