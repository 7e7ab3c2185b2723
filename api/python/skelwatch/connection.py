"""How to reach skelwatchd."""

import ipaddress
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc

DEFAULT_ADDRESS = "127.0.0.1:7420"

_CHANNEL_OPTIONS = [
    # gRPC's own pauses grow to two minutes, for which a camera would be blind.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    # Some versions wait this long for a ping's answer, a minute by default, whatever the keepalive's timeout is.
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A new channel then makes a new connection, instead of inheriting a failed one.
    ("grpc.use_local_subchannel_pool", 1),
    # An explained clip's reply is several times the size of its request.
    ("grpc.max_receive_message_length", -1),
]


@dataclass(frozen=True)
class Connection:
    """A server's address and credentials.

    `tls` trusts the system's authorities. `ca`, `cert` and `key` name PEM files, and imply it.
    `reconnect_for` is how many seconds to keep trying after losing the server.
    `reply_timeout` is how many seconds a frame waits for its reply before the server counts as lost.
    """

    address: str = DEFAULT_ADDRESS
    token: str = field(default_factory=lambda: os.environ.get("SKELWATCH_TOKEN", ""), repr=False)
    tls: bool = False
    ca: str | Path | None = None
    cert: str | Path | None = None
    key: str | Path | None = None
    reconnect_for: float = 300
    reply_timeout: float = 10

    def channel(self) -> grpc.Channel:
        """Returns a new channel, which the caller closes."""
        return self._open_channel(grpc)

    def aio_channel(self) -> grpc.aio.Channel:
        """Returns a new channel for asyncio, which the caller closes."""
        return self._open_channel(grpc.aio)

    def metadata(self) -> list[tuple[str, str]]:
        """Returns what every call must carry."""
        return [("authorization", f"Bearer {self.token}")] if self.token else []

    def _open_channel(self, library: Any) -> Any:
        if bool(self.cert) != bool(self.key):
            raise ValueError("mutual TLS needs both cert and key")
        # A proxy's loopback is not ours.
        options = [*_CHANNEL_OPTIONS, ("grpc.enable_http_proxy", int(not _is_loopback(self.address)))]
        files = [Path(name).read_bytes() if name else None for name in (self.ca, self.key, self.cert)]
        if self.tls or any(file is not None for file in files):
            return library.secure_channel(self.address, grpc.ssl_channel_credentials(*files), options)
        return library.insecure_channel(self.address, options)


def as_connection(server: Connection | str | None) -> Connection:
    """Takes a Server, an address, or None for the default address."""
    return server if isinstance(server, Connection) else Connection(server or DEFAULT_ADDRESS)


def _is_loopback(address: str) -> bool:
    host = address.removeprefix("dns:///").rsplit(":", 1)[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
