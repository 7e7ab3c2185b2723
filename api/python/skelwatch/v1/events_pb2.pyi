from google.protobuf import timestamp_pb2 as _timestamp_pb2
from skelwatch.v1 import findings_pb2 as _findings_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EventPhase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVENT_PHASE_UNSPECIFIED: _ClassVar[EventPhase]
    EVENT_PHASE_START: _ClassVar[EventPhase]
    EVENT_PHASE_UPDATE: _ClassVar[EventPhase]
    EVENT_PHASE_END: _ClassVar[EventPhase]
EVENT_PHASE_UNSPECIFIED: EventPhase
EVENT_PHASE_START: EventPhase
EVENT_PHASE_UPDATE: EventPhase
EVENT_PHASE_END: EventPhase

class Event(_message.Message):
    __slots__ = ("id", "revision", "phase", "camera", "track", "tracks", "start_frame", "peak_frame", "end_frame", "start_time", "peak_time", "end_time", "peak_score", "level", "model", "explanation", "classification", "interrupted", "warming_up", "mark", "clip", "kind", "summary", "act", "zone", "incident", "server_start_time", "server_end_time", "closed", "camera_name", "links", "acknowledgement", "mark_version", "test", "act_probability", "alarm", "earlier_kinds")
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    START_FRAME_FIELD_NUMBER: _ClassVar[int]
    PEAK_FRAME_FIELD_NUMBER: _ClassVar[int]
    END_FRAME_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    PEAK_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    PEAK_SCORE_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    CLASSIFICATION_FIELD_NUMBER: _ClassVar[int]
    INTERRUPTED_FIELD_NUMBER: _ClassVar[int]
    WARMING_UP_FIELD_NUMBER: _ClassVar[int]
    MARK_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    ACT_FIELD_NUMBER: _ClassVar[int]
    ZONE_FIELD_NUMBER: _ClassVar[int]
    INCIDENT_FIELD_NUMBER: _ClassVar[int]
    SERVER_START_TIME_FIELD_NUMBER: _ClassVar[int]
    SERVER_END_TIME_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    CAMERA_NAME_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGEMENT_FIELD_NUMBER: _ClassVar[int]
    MARK_VERSION_FIELD_NUMBER: _ClassVar[int]
    TEST_FIELD_NUMBER: _ClassVar[int]
    ACT_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    ALARM_FIELD_NUMBER: _ClassVar[int]
    EARLIER_KINDS_FIELD_NUMBER: _ClassVar[int]
    id: str
    revision: int
    phase: EventPhase
    camera: str
    track: int
    tracks: _containers.RepeatedScalarFieldContainer[int]
    start_frame: int
    peak_frame: int
    end_frame: int
    start_time: _timestamp_pb2.Timestamp
    peak_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    peak_score: float
    level: float
    model: str
    explanation: _findings_pb2.Explanation
    classification: _findings_pb2.Classification
    interrupted: bool
    warming_up: bool
    mark: Mark
    clip: Clip
    kind: str
    summary: str
    act: str
    zone: str
    incident: str
    server_start_time: _timestamp_pb2.Timestamp
    server_end_time: _timestamp_pb2.Timestamp
    closed: bool
    camera_name: str
    links: EventLinks
    acknowledgement: Acknowledgement
    mark_version: int
    test: bool
    act_probability: float
    alarm: bool
    earlier_kinds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ..., phase: _Optional[_Union[EventPhase, str]] = ..., camera: _Optional[str] = ..., track: _Optional[int] = ..., tracks: _Optional[_Iterable[int]] = ..., start_frame: _Optional[int] = ..., peak_frame: _Optional[int] = ..., end_frame: _Optional[int] = ..., start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., peak_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., peak_score: _Optional[float] = ..., level: _Optional[float] = ..., model: _Optional[str] = ..., explanation: _Optional[_Union[_findings_pb2.Explanation, _Mapping]] = ..., classification: _Optional[_Union[_findings_pb2.Classification, _Mapping]] = ..., interrupted: bool = ..., warming_up: bool = ..., mark: _Optional[_Union[Mark, _Mapping]] = ..., clip: _Optional[_Union[Clip, _Mapping]] = ..., kind: _Optional[str] = ..., summary: _Optional[str] = ..., act: _Optional[str] = ..., zone: _Optional[str] = ..., incident: _Optional[str] = ..., server_start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., server_end_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., closed: bool = ..., camera_name: _Optional[str] = ..., links: _Optional[_Union[EventLinks, _Mapping]] = ..., acknowledgement: _Optional[_Union[Acknowledgement, _Mapping]] = ..., mark_version: _Optional[int] = ..., test: bool = ..., act_probability: _Optional[float] = ..., alarm: bool = ..., earlier_kinds: _Optional[_Iterable[str]] = ...) -> None: ...

class EventLinks(_message.Message):
    __slots__ = ("page", "footage", "picture")
    PAGE_FIELD_NUMBER: _ClassVar[int]
    FOOTAGE_FIELD_NUMBER: _ClassVar[int]
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    page: str
    footage: str
    picture: str
    def __init__(self, page: _Optional[str] = ..., footage: _Optional[str] = ..., picture: _Optional[str] = ...) -> None: ...

class Acknowledgement(_message.Message):
    __slots__ = ("time", "by")
    TIME_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    by: str
    def __init__(self, time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., by: _Optional[str] = ...) -> None: ...

class Clip(_message.Message):
    __slots__ = ("width", "height", "fps", "frames", "camera")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FPS_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    fps: float
    frames: _containers.RepeatedCompositeFieldContainer[ClipFrame]
    camera: str
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., fps: _Optional[float] = ..., frames: _Optional[_Iterable[_Union[ClipFrame, _Mapping]]] = ..., camera: _Optional[str] = ...) -> None: ...

class ClipFrame(_message.Message):
    __slots__ = ("number", "seconds", "people")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    number: int
    seconds: float
    people: _containers.RepeatedCompositeFieldContainer[ClipPerson]
    def __init__(self, number: _Optional[int] = ..., seconds: _Optional[float] = ..., people: _Optional[_Iterable[_Union[ClipPerson, _Mapping]]] = ...) -> None: ...

class ClipPerson(_message.Message):
    __slots__ = ("track", "joints", "score")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    JOINTS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    track: int
    joints: _containers.RepeatedScalarFieldContainer[float]
    score: float
    def __init__(self, track: _Optional[int] = ..., joints: _Optional[_Iterable[float]] = ..., score: _Optional[float] = ...) -> None: ...

class Mark(_message.Message):
    __slots__ = ("false_alarm", "label")
    FALSE_ALARM_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    false_alarm: bool
    label: str
    def __init__(self, false_alarm: bool = ..., label: _Optional[str] = ...) -> None: ...

class WatchEventsRequest(_message.Message):
    __slots__ = ("camera", "cursor")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    camera: str
    cursor: str
    def __init__(self, camera: _Optional[str] = ..., cursor: _Optional[str] = ...) -> None: ...

class WatchEventsResponse(_message.Message):
    __slots__ = ("event", "cursor")
    EVENT_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    event: Event
    cursor: str
    def __init__(self, event: _Optional[_Union[Event, _Mapping]] = ..., cursor: _Optional[str] = ...) -> None: ...

class ListEventsRequest(_message.Message):
    __slots__ = ("camera", "since", "until", "page_size", "page_token", "kinds", "unmarked", "unacknowledged", "open", "incident", "alarms", "marked")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    UNMARKED_FIELD_NUMBER: _ClassVar[int]
    UNACKNOWLEDGED_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    INCIDENT_FIELD_NUMBER: _ClassVar[int]
    ALARMS_FIELD_NUMBER: _ClassVar[int]
    MARKED_FIELD_NUMBER: _ClassVar[int]
    camera: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    kinds: _containers.RepeatedScalarFieldContainer[str]
    unmarked: bool
    unacknowledged: bool
    open: bool
    incident: str
    alarms: bool
    marked: bool
    def __init__(self, camera: _Optional[str] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., kinds: _Optional[_Iterable[str]] = ..., unmarked: bool = ..., unacknowledged: bool = ..., open: bool = ..., incident: _Optional[str] = ..., alarms: bool = ..., marked: bool = ...) -> None: ...

class ListEventsResponse(_message.Message):
    __slots__ = ("events", "next_page_token", "total")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    next_page_token: str
    total: int
    def __init__(self, events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total: _Optional[int] = ...) -> None: ...

class GetEventRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetEventResponse(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: Event
    def __init__(self, event: _Optional[_Union[Event, _Mapping]] = ...) -> None: ...

class MarkEventRequest(_message.Message):
    __slots__ = ("id", "mark", "mark_version")
    ID_FIELD_NUMBER: _ClassVar[int]
    MARK_FIELD_NUMBER: _ClassVar[int]
    MARK_VERSION_FIELD_NUMBER: _ClassVar[int]
    id: str
    mark: Mark
    mark_version: int
    def __init__(self, id: _Optional[str] = ..., mark: _Optional[_Union[Mark, _Mapping]] = ..., mark_version: _Optional[int] = ...) -> None: ...

class MarkEventResponse(_message.Message):
    __slots__ = ("mark_version",)
    MARK_VERSION_FIELD_NUMBER: _ClassVar[int]
    mark_version: int
    def __init__(self, mark_version: _Optional[int] = ...) -> None: ...

class AcknowledgeEventsRequest(_message.Message):
    __slots__ = ("ids", "by")
    IDS_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    by: str
    def __init__(self, ids: _Optional[_Iterable[str]] = ..., by: _Optional[str] = ...) -> None: ...

class AcknowledgeEventsResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CloseEventRequest(_message.Message):
    __slots__ = ("id", "by")
    ID_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    id: str
    by: str
    def __init__(self, id: _Optional[str] = ..., by: _Optional[str] = ...) -> None: ...

class CloseEventResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListLabelsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListLabelsResponse(_message.Message):
    __slots__ = ("labels",)
    LABELS_FIELD_NUMBER: _ClassVar[int]
    labels: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, labels: _Optional[_Iterable[str]] = ...) -> None: ...

class ExportEventsRequest(_message.Message):
    __slots__ = ("camera", "by_class")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    BY_CLASS_FIELD_NUMBER: _ClassVar[int]
    camera: str
    by_class: bool
    def __init__(self, camera: _Optional[str] = ..., by_class: bool = ...) -> None: ...

class ExportEventsResponse(_message.Message):
    __slots__ = ("data", "notes")
    DATA_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, data: _Optional[bytes] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...
