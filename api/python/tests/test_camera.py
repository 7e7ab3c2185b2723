import json
import re
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import grpc
import numpy as np
import pytest

import skelwatch
from skelwatch.v1.scoring_pb2 import REFUSAL_REASON_JOINT_COUNT

SIZE = (856, 480)
# COCO-17 of somebody who faces the camera, in pixels from the nose.
BODY = np.array(
    [[0, 0]]
    + [
        [side * x, y]
        for x, y in [(2, -2), (5, -1), (11, 13), (14, 31), (15, 47), (7, 50), (7, 73), (7, 96)]
        for side in (1, -1)
    ]
)


def people(n):
    """Two people drift along. From frame 60 the second throws every joint about."""
    skeletons = np.full((2, 17, 3), 0.9, dtype=np.float32)
    skeletons[0, :, :2] = BODY + (100 + n, 100)
    skeletons[1, :, :2] = BODY + (700 - n, 300)
    if n >= 60:
        skeletons[1, :, :2] += np.random.default_rng(n).normal(0, 14, (17, 2))
    return skeletons


class Boxes(list):
    id = None


def result(skeletons, ids=None):
    """Has the attributes of Ultralytics' Results that the client reads."""
    boxes = Boxes(skeletons)
    boxes.id = ids and np.array(ids, dtype=np.float32)
    return SimpleNamespace(orig_shape=SIZE[::-1], boxes=boxes, keypoints=SimpleNamespace(data=skeletons))


def scores(reply):
    return [person.score if person.HasField("score") else None for person in reply.detections]


def test_scores_equal_the_command_lines(serve, tmp_path):
    file = tmp_path / "results.json"
    entries = [
        {"image_id": f"{n}.jpg", "keypoints": skeleton.ravel().tolist(), "score": 2}
        for n in range(80)
        for skeleton in people(n)
    ]
    file.write_text(json.dumps(entries))
    lines = subprocess.check_output(["skelwatch", "score", file, "--resolution", "856x480", "--json"])
    want = [[person["score"] for person in json.loads(line)["people"]] for line in lines.splitlines()]
    assert None not in want[-1]

    address = serve().address
    with skelwatch.Camera("arrays", address, resolution=SIZE) as a, skelwatch.Camera("yolo", address) as b:
        for n in range(80):
            # The command prints float32's shortest form.
            assert scores(a.score(people(n))) == pytest.approx(want[n], rel=1e-5)
            assert scores(b.score(result(people(n)))) == pytest.approx(want[n], rel=1e-5)


def test_the_documented_loop(serve, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs" / "connecting.md").read_text()
    loop = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert len(loop.splitlines()) <= 10
    video = (result(people(n)) for n in range(100))
    monkeypatch.setitem(sys.modules, "ultralytics", SimpleNamespace(YOLO=lambda _: lambda *_, **__: video))
    # With a threshold of 0, it prints both people whatever the model makes of them.
    exec(loop.replace('"lobby",', f'"lobby", "{serve().address}",').replace("> 4", "> 0"))
    assert capsys.readouterr().out.count("frame 90: person") == 2


def test_forms_of_input(serve, caplog):
    with skelwatch.Camera("forms", serve().address) as camera:
        assert [person.track for person in camera.score(result(people(0), [7, 12])).detections] == [7, 12]
        assert len(camera.score([result(people(1))]).detections) == 2
        assert len(camera.score(people(2)[..., :2], time=time.time()).detections) == 2
        assert not camera.score([]).detections
        assert not camera.score(result(np.zeros((0, 17, 3)))).detections
        assert camera.score(np.ones((1, 16, 3))).refusal.reason == REFUSAL_REASON_JOINT_COUNT
        assert "frame.detections[0].joints" in caplog.text
        with pytest.raises(ValueError, match="shape"):
            camera.score(people(0)[0])
        with pytest.raises(ValueError, match="1 tracks for 2 people"):
            camera.score(people(0), tracks=[1])
        larger = result(people(3))
        larger.orig_shape = (1080, 1920)
        reply = camera.score(larger)
        assert (reply.frame, reply.HasField("refusal")) == (6, False)


def test_reconnects_then_gives_up(serve):
    daemon = serve()
    camera = skelwatch.Camera("door", daemon.address, resolution=SIZE)
    impatient = skelwatch.Camera("yard", skelwatch.Server(daemon.address, reconnect_for=0.2), resolution=SIZE)
    impatient.score([])
    for n in range(60):
        if n == 20:
            daemon.kill()
            with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
                impatient.score([])
            with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
                skelwatch.Camera("new", daemon.address, resolution=SIZE).score([])
            daemon.start()
        reply = camera.score(people(n))
        assert (reply.frame, reply.HasField("refusal")) == (n, False)
    assert reply.HasField("score") and camera.reconnects == 1
    camera.close()


def test_watch_resumes(serve):
    daemon = serve("--false-alarms-per-hour=120")
    watch = skelwatch.Server(daemon.address).watch()
    assert next(watch).cursor
    daemon.kill()
    daemon.start()
    daemon.wait()
    with skelwatch.Camera("door", daemon.address, resolution=SIZE) as camera:
        # An event comes in a reply only once it is stored, which may be many frames later.
        first = next(event for n in range(50_000) for event in camera.score(people(n % 200)).events)
    assert next(watch).event.id == first.id


def test_mutual_tls_and_token(serve, tmp_path):
    cert, key, tokens = tmp_path / "cert.pem", tmp_path / "key.pem", tmp_path / "tokens"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
    token = "a-token-for-the-test"
    tokens.write_text(f"{token} stream\n")
    address = serve("--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert, "--tokens", tokens).address

    def score(**credentials):
        server = skelwatch.Server(address, ca=cert, **credentials)
        with skelwatch.Camera("door", server, resolution=SIZE) as camera:
            return camera.score([])

    assert score(cert=cert, key=key, token=token).model
    for credentials in ({"token": token}, {"cert": cert, "key": key}):
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            score(**credentials)

    # The Go client, through its flags.
    flags = ["--server", address, "--token", token, "--tls-ca", cert, "--tls-cert", cert, "--tls-key", key]
    subprocess.run(
        ["skelwatch", "load", "--cameras=1", "--settle=0s", "--duration=2s", "--rate=5", *flags], check=True
    )
