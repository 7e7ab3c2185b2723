"""How to reach skelwatchd, and when to try again."""

import os
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import grpc

from skelwatch.v1.events_pb2 import WatchEventsRequest, WatchEventsResponse

# The network, a proxy, an idle limit or a stopping server ended the call, not anything that was sent.
# A proxy that loses its server resets the call, which reads as CANCELLED or INTERNAL.
INTERRUPTED = frozenset(
    {
        grpc.StatusCode.UNAVAILABLE,
        grpc.StatusCode.DEADLINE_EXCEEDED,
        grpc.StatusCode.CANCELLED,
        grpc.StatusCode.INTERNAL,
    }
)

_CHANNEL_OPTIONS = [
    # gRPC's own pauses grow to two minutes, for which a camera would be blind.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A new channel then makes a new connection, instead of inheriting a failed one.
    ("grpc.use_local_subchannel_pool", 1),
]


@dataclass(frozen=True)
class Server:
    """A server's address and credentials.

    `tls` trusts the system's authorities. `ca`, `cert` and `key` name PEM files, and imply it.
    `reconnect_for` is how many seconds to keep trying after losing the server.
    """

    address: str = "127.0.0.1:7420"
    token: str = field(default_factory=lambda: os.environ.get("SKELWATCH_TOKEN", ""), repr=False)
    tls: bool = False
    ca: str | Path | None = None
    cert: str | Path | None = None
    key: str | Path | None = None
    reconnect_for: float = 300

    def channel(self) -> grpc.Channel:
        """Returns a new channel, which the caller closes."""
        if bool(self.cert) != bool(self.key):
            raise ValueError("mutual TLS needs both cert and key")
        files = [Path(name).read_bytes() if name else None for name in (self.ca, self.key, self.cert)]
        if self.tls or any(file is not None for file in files):
            return grpc.secure_channel(self.address, grpc.ssl_channel_credentials(*files), _CHANNEL_OPTIONS)
        return grpc.insecure_channel(self.address, _CHANNEL_OPTIONS)

    def metadata(self) -> list[tuple[str, str]]:
        """Returns what every call must carry."""
        return [("authorization", f"Bearer {self.token}")] if self.token else []

    def watch(self, camera: str = "", cursor: str = "") -> Iterator[WatchEventsResponse]:
        """Yields the starts, updates and ends of events, and misses none over a lost connection.

        The first message has a cursor and no event. Until it has come, any error is raised.
        """
        started = False
        outage = Outage(self.reconnect_for)
        while True:
            with self.channel() as channel:
                call = channel.unary_stream(
                    "/skelwatch.v1.EventService/WatchEvents",
                    WatchEventsRequest.SerializeToString,
                    WatchEventsResponse.FromString,
                )(WatchEventsRequest(camera=camera, cursor=cursor), metadata=self.metadata())
                try:
                    for message in call:
                        cursor, outage = message.cursor, Outage(self.reconnect_for)
                        if not started or message.HasField("event"):
                            yield message
                        started = True
                    outage.wait(ConnectionError("the server ended the watch"))
                except grpc.RpcError as error:
                    if not started or error.code() not in INTERRUPTED:
                        raise
                    outage.wait(error)


class Outage:
    """Paces the attempts to reconnect."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._since: float | None = None
        self._pause = 0.05

    def wait(self, cause: Exception) -> None:
        """Pauses before the next attempt, or raises the cause when the time is up."""
        if self._since is None:
            self._since = time.monotonic()
        elif time.monotonic() - self._since > self._limit:
            raise cause
        # Random, so that the cameras of a lost replica do not all return at once.
        time.sleep(random.uniform(self._pause / 2, self._pause))
        self._pause = min(2 * self._pause, 1)
