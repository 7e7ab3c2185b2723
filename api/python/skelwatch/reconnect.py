"""When to try again after a call has ended."""

import random
import time

import grpc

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

_INITIAL_PAUSE = 0.05
_MAX_PAUSE = 1.0


class CallError(grpc.RpcError):  # type: ignore[misc]
    """A failure that gRPC did not raise itself, with the methods of those that it does."""

    def __init__(self, code: grpc.StatusCode, details: str) -> None:
        super().__init__(code, details)

    def code(self) -> grpc.StatusCode:
        return self.args[0]

    def details(self) -> str:
        return str(self.args[1])

    def __str__(self) -> str:
        return describe(self)


def no_reply(timeout: float) -> CallError:
    return CallError(grpc.StatusCode.DEADLINE_EXCEEDED, f"the server did not reply in {timeout:g} s")


def ended_early() -> CallError:
    return CallError(grpc.StatusCode.UNAVAILABLE, "the server ended the call")


def describe(error: grpc.RpcError) -> str:
    """Returns one line, where gRPC's own text has several."""
    return f"{error.code().name}: {error.details()}"


class Backoff:
    """Exponential backoff with jitter, for a call that lasts. Its first connection is tried only once."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._failing_since: float | None = None
        self._pause = _INITIAL_PAUSE
        #: The server has answered at some time.
        self.connected = False

    def succeeded(self) -> None:
        self.connected = True
        self._failing_since = None
        self._pause = _INITIAL_PAUSE

    def pause_after(self, error: grpc.RpcError) -> float:
        """Returns the seconds to wait before the next attempt, or raises the error if there is to be none."""
        # While reconnecting, the next attempt may reach a replica that has room.
        full = self._failing_since is not None and error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        if not self.connected or not (full or error.code() in INTERRUPTED):
            raise error
        if self._failing_since is None:
            self._failing_since = time.monotonic()
        elif time.monotonic() - self._failing_since > self._limit:
            self._failing_since = None
            raise error
        # Random, so that the cameras of a lost replica do not all return at once.
        pause = random.uniform(self._pause / 2, self._pause)
        self._pause = min(2 * self._pause, _MAX_PAUSE)
        return pause
