"""The real Ultralytics. Its trained weights would have to be downloaded, so the networks here are untrained."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import square
from programs import run_camera
from scene import SIZE, near, people, scores

import skelwatch

ultralytics = pytest.importorskip("ultralytics")
torch = pytest.importorskip("torch")


def result(skeletons, ids=None, size=SIZE):
    from ultralytics.engine.results import Results

    joints = torch.tensor(skeletons)
    columns = [joints[..., :2].amin(1), joints[..., :2].amax(1)]
    if ids:
        columns.append(torch.tensor(ids)[:, None])
    boxes = torch.cat([*columns, torch.ones(len(joints), 1), torch.zeros(len(joints), 1)], 1)
    return Results(np.zeros((size[1], size[0], 3), np.uint8), "", {0: "person"}, boxes, keypoints=joints)


def test_results_score_as_their_joints_do(serve):
    server = serve().address
    with skelwatch.Camera("yolo", server) as yolo, skelwatch.Camera("array", server, resolution=SIZE) as array:
        for n in range(70):
            want = scores(array.score(people(n)))
            assert scores(yolo.score(result(people(n)))) == near(want)
        assert None not in want
        assert [person.track for person in yolo.score([result(people(70), [7, 12])]).detections] == [7, 12]
        assert not yolo.score(result(people(0)[:0])).detections
        reply = yolo.score(result(people(3), size=(1920, 1080)))
        assert (reply.frame, reply.HasField("refusal"), yolo.reconnects) == (72, False, 1)


def test_a_group_takes_a_new_resolution(serve):
    with skelwatch.CameraGroup(serve().address) as group:
        for n, size in enumerate([SIZE, (1920, 1080), (1920, 1080)]):
            reply = group.score({"door": result(people(n), size=size)})["door"]
            assert (reply.frame, len(reply.detections)) == (n, 2)


def test_the_documented_loop(serve, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs" / "connecting.md").read_text()
    loop = next(code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "YOLO" in code)
    assert len(loop.splitlines()) <= 10
    video = (result(people(n)) for n in range(100))
    monkeypatch.setattr(ultralytics, "YOLO", lambda _: lambda *_, **__: video)
    # With a threshold of 0, it prints both people whatever the model makes of them.
    exec(loop.replace('"lobby",', f'"lobby", "{serve().address}",').replace("> 4", "> 0"))
    assert capsys.readouterr().out.count("frame 90: person") == 2


def test_the_command_runs_it(tmp_path):
    video = square.write(tmp_path / "square.mp4", range(2))
    done = run_camera(video, "--out=-", "--estimator=ultralytics", "--model=yolo11n-pose.yaml")
    assert done.returncode == 0, done.stderr
    header, *frames = map(json.loads, done.stdout.splitlines())
    assert header["resolution"] == "320x240" and [frame["frame"] for frame in frames] == [0, 1]
