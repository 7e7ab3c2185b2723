import asyncio

import grpc
import pytest
from scene import FORBIDDEN, SIZE, near, people, scores

import skelwatch
from skelwatch import aio


@pytest.mark.parametrize("name", ["Server", "Camera", "CameraGroup"])
def test_it_has_every_blocking_method(name):
    def public(module):
        return {method for method in dir(getattr(module, name)) if not method.startswith("_")}

    assert public(aio) == public(skelwatch)


def test_concurrent_cameras_score_as_a_blocking_one(serve):
    server = aio.Server(serve().address)
    with skelwatch.Camera("blocking", server, resolution=SIZE) as blocking:
        want = [scores(blocking.score(people(n))) for n in range(70)]
    assert None not in want[-1]

    async def single(id):
        async with aio.Camera(id, server, resolution=SIZE) as camera:
            return [scores(await camera.score(people(n))) for n in range(70)]

    async def grouped():
        async with aio.CameraGroup(server, resolution=SIZE) as group:
            return [scores((await group.score({"x": people(n), "y": people(n)}))["y"]) for n in range(70)]

    async def main():
        for got in await asyncio.gather(single("a"), single("b"), single("c"), grouped()):
            assert got == [near(frame) for frame in want]
        # Closing has freed the id.
        await single("a")
        assert len((await server.score(map(people, range(30)), resolution=SIZE)).frames) == 30

    asyncio.run(main())


def test_camera_and_watch_outlive_the_server(serve):
    daemon = serve()
    server = aio.Server(daemon.address)

    async def main():
        await server.edit_camera("door", put_zone=FORBIDDEN)
        watch = server.watch()
        assert (await anext(watch)).cursor
        async with aio.Camera("door", server, resolution=SIZE) as camera:
            await camera.score([])
            daemon.kill()
            daemon.start()
            watched = asyncio.ensure_future(anext(watch))
            for n in range(1, 50_000):
                assert (await camera.score(people(abs(n % 100 - 50)))).frame == n
                if watched.done():
                    break
            assert camera.reconnects == 1 and watched.result().event.camera == "door"
        await watch.aclose()

    asyncio.run(main())


def test_a_late_reply_is_not_taken_for_the_next_frames(serve):
    daemon = serve()

    async def main():
        server = aio.Server(daemon.address, reply_timeout=2, reconnect_for=0)
        async with aio.Camera("door", server, resolution=SIZE) as camera:
            await camera.score([])
            daemon.freeze()
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(camera.score([]), 0.1)
            with pytest.raises(grpc.RpcError, match="did not reply"):
                await camera.score([])
            daemon.thaw()
            assert (await camera.score([])).frame == 3

    asyncio.run(main())
