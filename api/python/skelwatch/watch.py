"""What a watch of events keeps from one connection to the next. Blocking and asyncio calls share this."""

from typing import Any

from skelwatch.connection import Connection
from skelwatch.reconnect import Backoff
from skelwatch.v1.events_pb2 import WatchEventsRequest, WatchEventsResponse


class Watch:
    def __init__(self, connection: Connection, camera: str, cursor: str) -> None:
        self.backoff = Backoff(connection.reconnect_for)
        self._metadata = connection.metadata()
        self._request = WatchEventsRequest(camera=camera, cursor=cursor)

    def call(self, channel: Any) -> Any:
        """Starts a call that resumes after the last message."""
        method = channel.unary_stream(
            "/skelwatch.v1.EventService/WatchEvents",
            WatchEventsRequest.SerializeToString,
            WatchEventsResponse.FromString,
        )
        return method(self._request, metadata=self._metadata)

    def accept(self, message: WatchEventsResponse) -> bool:
        """Notes a message, and says whether it is for the caller. Only the very first may have no event."""
        wanted = message.HasField("event") or not self.backoff.connected
        self._request.cursor = message.cursor
        self.backoff.succeeded()
        return wanted
