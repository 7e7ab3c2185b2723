"""A blocking two-way call that reconnects."""

import contextlib
import math
import queue
import threading
import time
from typing import Any

import grpc

from skelwatch.connection import Connection
from skelwatch.reconnect import Backoff, describe, ended_early, no_reply
from skelwatch.streams import Stream, serialize

# How many seconds the server gets to see the end of a call, so that the cameras' ids are free afterwards.
CLOSE_TIMEOUT = 2


class BaseLink:
    """Decides what follows a reply or a failure. Its subclasses do the waiting."""

    def __init__(self, connection: Connection, stream: Stream) -> None:
        self._connection = connection
        self._stream = stream
        self._backoff = Backoff(connection.reconnect_for)
        self.reconnects = 0

    def _succeeded(self, new_call: bool) -> None:
        if new_call and self._backoff.connected:
            self.reconnects += 1
        self._backoff.succeeded()

    def _pause_after(self, error: grpc.RpcError) -> float:
        if self._stream.replay:
            raise error
        pause = self._backoff.pause_after(error)
        self._stream.problems.report("reconnecting", f"lost the server, and reconnecting: {describe(error)}")
        return pause


class Link(BaseLink):
    _call: "_Call | None" = None

    def exchange(self) -> Any:
        """Sends the stream's pending request, again if need be, and returns its reply."""
        while True:
            try:
                return self._attempt()
            except grpc.RpcError as error:
                time.sleep(self._pause_after(error))

    def close(self) -> None:
        if self._call is not None:
            self._call.close()
            self._call = None

    def _attempt(self) -> Any:
        new_call = self._call is None
        if self._call is None:
            self._call = _Call(self._connection, self._stream)
        try:
            reply = self._call.exchange(self._stream.request(new_call))
        except BaseException:
            # After any exception, such as Ctrl-C, a late reply must not be taken for the next frame's.
            self._call.abandon()
            self._call = None
            raise
        self._succeeded(new_call)
        return reply


class _Call:
    """One gRPC stream, of which a Link uses one after another."""

    def __init__(self, connection: Connection, stream: Stream) -> None:
        self._channel = connection.channel()
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        method = self._channel.stream_stream(stream.method, serialize, stream.parse)
        self._replies = method(iter(self._requests.get, None), metadata=connection.metadata())
        self._timeout = connection.reply_timeout
        self._deadline = math.inf
        self._timed_out = False
        self._ended = threading.Event()
        threading.Thread(target=self._enforce_deadline, name="skelwatch deadline", daemon=True).start()

    def exchange(self, request: Any) -> Any:
        self._deadline = time.monotonic() + self._timeout
        self._requests.put(request)
        try:
            return next(self._replies)
        except StopIteration:
            raise ended_early() from None
        except grpc.RpcError:
            if self._timed_out:
                raise no_reply(self._timeout) from None
            raise
        finally:
            self._deadline = math.inf

    def close(self) -> None:
        self._requests.put(None)
        with contextlib.suppress(grpc.FutureTimeoutError, grpc.FutureCancelledError):
            self._replies.exception(timeout=CLOSE_TIMEOUT)
        self.abandon()

    def abandon(self) -> None:
        self._ended.set()
        self._requests.put(None)
        self._channel.close()

    def _enforce_deadline(self) -> None:
        """gRPC has deadlines only for whole calls. This thread sleeps through the frames, so it costs them nothing."""
        while not self._ended.wait(min(self._timeout, self._deadline - time.monotonic())):
            if self._replies.done():
                return
            if time.monotonic() >= self._deadline:
                self._timed_out = True
                self._replies.cancel()
                return
