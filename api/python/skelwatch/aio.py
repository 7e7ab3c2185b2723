"""The client for asyncio. Each class has the arguments and methods of its namesake in skelwatch, to be awaited."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar

import grpc

from skelwatch.connection import Connection, as_connection
from skelwatch.link import CLOSE_TIMEOUT, BaseLink
from skelwatch.reconnect import ended_early, no_reply
from skelwatch.server import Server as BlockingServer
from skelwatch.streams import CameraStream, GroupStream, serialize
from skelwatch.v1.events_pb2 import WatchEventsResponse
from skelwatch.v1.scoring_pb2 import StreamResponse
from skelwatch.watch import Watch

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _in_thread(
    method: Callable[Concatenate[BlockingServer, _Arguments], _Result],
) -> Callable[Concatenate[Connection, _Arguments], Coroutine[Any, Any, _Result]]:
    """Runs a short call in a thread, where reading a file or packing a clip does not hold up the loop either."""

    @functools.wraps(method)
    async def call(self: Connection, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return await asyncio.to_thread(method, BlockingServer(**vars(self)), *args, **kwargs)

    return call


class Server(Connection):
    """See skelwatch.Server."""

    model = _in_thread(BlockingServer.model)
    score = _in_thread(BlockingServer.score)
    score_trajectories = _in_thread(BlockingServer.score_trajectories)
    classify = _in_thread(BlockingServer.classify)
    events = _in_thread(BlockingServer.events)
    event = _in_thread(BlockingServer.event)
    mark = _in_thread(BlockingServer.mark)
    acknowledge = _in_thread(BlockingServer.acknowledge)
    close_event = _in_thread(BlockingServer.close_event)
    labels = _in_thread(BlockingServer.labels)
    export_events = _in_thread(BlockingServer.export_events)
    cameras = _in_thread(BlockingServer.cameras)
    camera = _in_thread(BlockingServer.camera)
    update_camera = _in_thread(BlockingServer.update_camera)
    edit_camera = _in_thread(BlockingServer.edit_camera)
    reset_camera = _in_thread(BlockingServer.reset_camera)
    delete_camera = _in_thread(BlockingServer.delete_camera)
    export_recordings = _in_thread(BlockingServer.export_recordings)

    async def watch(self, camera: str = "", cursor: str = "") -> AsyncIterator[WatchEventsResponse]:
        watch = Watch(self, camera, cursor)
        while True:
            try:
                async with self.aio_channel() as channel:
                    async for message in watch.call(channel):
                        if watch.accept(message):
                            yield message
                raise ended_early()
            except grpc.RpcError as error:
                await asyncio.sleep(watch.backoff.pause_after(error))


class Camera:
    """See skelwatch.Camera. Await one frame's reply before sending the next."""

    def __init__(self, id: str, server: Connection | str | None = None, **settings: Any) -> None:
        self._stream = CameraStream(id, **settings)
        self._link = _Link(as_connection(server), self._stream)

    @property
    def reconnects(self) -> int:
        return self._link.reconnects

    async def score(
        self,
        people: Any,
        *,
        tracks: Iterable[int] | None = None,
        number: int | None = None,
        time: float | None = None,
        explain: bool = False,
    ) -> StreamResponse:
        self._stream.prepare(people, tracks, number, time, explain)
        if self._stream.changed():
            await self._link.close()
        reply: StreamResponse = await self._link.exchange()
        self._stream.problems.report_reply(reply)
        return reply

    async def close(self) -> None:
        await self._link.close()

    async def __aenter__(self) -> "Camera":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class CameraGroup:
    """See skelwatch.CameraGroup. Await one message's replies before sending the next."""

    def __init__(self, server: Connection | str | None = None, **settings: Any) -> None:
        self._stream = GroupStream(settings)
        self._link = _Link(as_connection(server), self._stream)

    @property
    def errors(self) -> dict[str, grpc.RpcError]:
        return self._stream.errors

    def add(self, id: str, **settings: Any) -> None:
        self._stream.add(id, settings)

    async def score(
        self,
        people: Mapping[str, Any],
        *,
        tracks: Mapping[str, Iterable[int]] | None = None,
        numbers: Mapping[str, int] | None = None,
        times: Mapping[str, float] | None = None,
        explain: bool = False,
    ) -> dict[str, StreamResponse]:
        self._stream.prepare(people, tracks, numbers, times, explain)
        return self._stream.replies(await self._link.exchange())

    async def close(self) -> None:
        await self._link.close()

    async def __aenter__(self) -> "CameraGroup":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class _Link(BaseLink):
    _channel: Any = None
    _call: Any = None
    _requests: asyncio.Queue[Any]

    async def exchange(self) -> Any:
        while True:
            try:
                return await self._attempt()
            except grpc.RpcError as error:
                await asyncio.sleep(self._pause_after(error))

    async def close(self) -> None:
        if self._call is None:
            return
        self._requests.put_nowait(None)
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._call.code(), CLOSE_TIMEOUT)
        await self._abandon()

    async def _attempt(self) -> Any:
        new_call = self._call is None
        if new_call:
            self._open()
        try:
            self._requests.put_nowait(self._stream.request(new_call))
            reply = await self._read()
        except BaseException:
            # After any exception, such as a cancelled task, a late reply must not be taken for the next frame's.
            await self._abandon()
            raise
        self._succeeded(new_call)
        return reply

    def _open(self) -> None:
        self._channel = self._connection.aio_channel()
        self._requests = asyncio.Queue()
        method = self._channel.stream_stream(self._stream.method, serialize, self._stream.parse)
        self._call = method(_until_none(self._requests), metadata=self._connection.metadata())

    async def _read(self) -> Any:
        timeout = self._connection.reply_timeout
        try:
            reply = await asyncio.wait_for(self._call.read(), timeout)
        except asyncio.TimeoutError:
            raise no_reply(timeout) from None
        if reply is grpc.aio.EOF:
            raise ended_early()
        return reply

    async def _abandon(self) -> None:
        self._call = None
        self._requests.put_nowait(None)
        await self._channel.close()


async def _until_none(requests: asyncio.Queue[Any]) -> AsyncIterator[Any]:
    while (request := await requests.get()) is not None:
        yield request
