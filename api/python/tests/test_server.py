import json
import subprocess
import time
import zipfile
from datetime import datetime, timedelta

import grpc
import numpy as np
import pytest
from programs import eventually
from scene import BODY, FORBIDDEN, SIZE, people, raise_event, scores, write_alphapose

import skelwatch
from skelwatch.v1.events_pb2 import EVENT_PHASE_END


@pytest.fixture
def server(serve):
    return skelwatch.Server(serve().address)


def test_batch_scores_equal_the_command_lines(server, tmp_path):
    frames = np.array([people(n) for n in range(80)])
    file = write_alphapose(tmp_path / "results.json", frames)
    lines = subprocess.check_output(["skelwatch", "score", file, "--resolution=856x480", "--batch", "--json"])
    want = [json.loads(line) for line in lines.splitlines()]
    want_frames = np.array([line["score"] for line in want], dtype=float)
    assert np.isfinite(want_frames).sum() > 60

    absent = np.full((80, 1, 17, 3), np.nan)
    for clip in (frames, list(frames), np.concatenate([frames, absent], axis=1), file, str(file)):
        reply = server.score(clip, resolution=SIZE)
        np.testing.assert_allclose(skelwatch.frame_scores(reply), want_frames, rtol=1e-3)
        assert scores(reply.frames[70])[:2] == pytest.approx([p["score"] for p in want[70]["people"]], rel=1e-3)
        assert not reply.problems

    alone = server.score(frames[:, 1], resolution=SIZE, tracks=[[5]] * 80, explain=True)
    assert alone.frames[70].detections[0].track == 5 and alone.frames[70].detections[0].explanation.joint_errors
    (trajectory,) = server.score_trajectories({5: frames[:, 1]}, frames={5: range(80)}, resolution=SIZE).trajectories
    by_frame = dict(zip(trajectory.frames, trajectory.scores, strict=True))
    assert by_frame[70] == pytest.approx(alone.frames[70].detections[0].score, rel=1e-3)
    assert not server.cameras() and not server.events()


def test_bad_clips_are_named(server, tmp_path):
    with pytest.raises(ValueError, match="absent.json"):
        server.score(tmp_path / "absent.json", resolution=SIZE)
    with pytest.raises(ValueError, match="fewer times than frames"):
        server.score([people(0), people(1)], times=[0], resolution=SIZE)
    with pytest.raises(grpc.RpcError, match="width"):
        server.score([people(0)])


def test_classify(serve, tmp_path):
    def person(shaking, seed):
        noise = np.random.default_rng(seed).normal(0, 6 if shaking else 0.3, (60, 1, 17, 2))
        joints = BODY + noise + np.array([(100 + 9 * seed + 2 * n, 200) for n in range(60)])[:, None, None]
        return np.concatenate([joints, np.ones((60, 1, 17, 1))], axis=3)

    for seed in range(12):
        write_alphapose(tmp_path / "data" / ["Gliding", "Shaking"][seed % 2] / f"{seed}.json", person(seed % 2, seed))
    model = tmp_path / "model.safetensors"
    fit = ["classify", "fit", tmp_path / "data", "--resolution=856x480", "--model=embedded", "--out", model]
    subprocess.run(["skelwatch-train", *fit], check=True)
    server = skelwatch.Server(serve("--model", model).address)
    for shaking, want in enumerate(["Gliding", "Shaking"]):
        (found,) = server.classify(person(shaking, 20), resolution=SIZE).people
        assert found.classification.top[0].name == want


def test_camera_settings(server):
    settings = server.update_camera("hall", display_name="Hall <1>", false_alarms_per_hour=2, record=True)
    assert server.camera("hall").settings == settings and settings.display_name == "Hall <1>"
    changed = server.update_camera("hall", version=settings.version, record=False, display_name=None)
    assert (changed.record, changed.display_name, changed.false_alarms_per_hour) == (False, "", 2)
    with pytest.raises(grpc.RpcError, match="ABORTED"):
        server.update_camera("hall", version=settings.version, frozen=True)
    with pytest.raises(ValueError, match="colour"):
        server.update_camera("hall", colour="red")

    assert [zone.name for zone in server.edit_camera("hall", put_zone=FORBIDDEN).zones] == ["vault"]
    assert not server.edit_camera("hall", remove_zone="vault").zones
    server.reset_camera("hall")
    assert [camera.id for camera in server.cameras() if camera.settings.HasField("reset_time")] == ["hall"]
    server.delete_camera("hall")
    assert not server.cameras()


def test_a_datetime_without_a_zone_is_local(server, monkeypatch):
    monkeypatch.setenv("TZ", "XXX-9")
    time.tzset()
    try:
        muted = server.update_camera("hall", mute_until=datetime.now() + timedelta(hours=1)).mute_until
    finally:
        monkeypatch.undo()
        time.tzset()
    assert muted.seconds - time.time() == pytest.approx(3600, abs=600)


def test_events_and_marks(server, tmp_path, monkeypatch):
    ids = []
    for name in ("a", "b", "c"):
        server.update_camera(name, zones=[FORBIDDEN], record=True)
        with skelwatch.Camera(name, server, resolution=SIZE) as camera:
            ids.append(raise_event(camera).id)
    monkeypatch.setattr(skelwatch.server, "_MAX_EVENTS_A_PAGE", 2)
    listed = [event.id for event in server.events(since=datetime.now() - timedelta(hours=1))]
    assert set(ids) <= set(listed) and len(set(listed)) == len(listed)
    assert [event.id for event in server.events(limit=1)] == listed[:1]
    assert {event.camera for event in server.events("b", kinds="intrusion")} == {"b"}
    assert not server.events(kinds=["fight"])
    eventually(lambda: server.event(ids[0]).phase == EVENT_PHASE_END)
    assert server.event(ids[0]).clip.frames

    version = server.mark(ids[0], "Theft")
    server.mark(ids[1], false_alarm=True)
    server.acknowledge(ids[2], by="Night desk")
    assert server.event(ids[0]).mark.label == "Theft" and server.event(ids[1]).mark.false_alarm
    assert server.event(ids[2]).acknowledgement.by == "Night desk" and server.labels() == ["Theft"]
    server.export_events(tmp_path / "marked.zip", by_class=True)
    folders = {part for name in zipfile.ZipFile(tmp_path / "marked.zip").namelist() for part in name.split("/")}
    assert folders >= {"Theft", "Normal"}
    server.export_recordings(tmp_path / "recorded.zip", "b")
    assert zipfile.ZipFile(tmp_path / "recorded.zip").namelist()

    server.mark(ids[0], version=version)
    assert ids[0] in [event.id for event in server.events(unmarked=True)]
    with pytest.raises(grpc.RpcError, match="ABORTED"):
        server.mark(ids[0], "Theft", version=version)


def test_close_event(server):
    server.edit_camera("door", put_zone=FORBIDDEN)
    with skelwatch.Camera("door", server, resolution=SIZE) as camera:
        id = raise_event(camera).id
        server.close_event(id, by="Guard")
        eventually(lambda: camera.score(people(0)) and server.event(id).closed)


def test_watch_resumes(serve):
    daemon = serve()
    server = skelwatch.Server(daemon.address)
    server.edit_camera("door", put_zone=FORBIDDEN)
    watch = server.watch()
    assert next(watch).cursor
    daemon.kill()
    daemon.start()
    daemon.wait()
    with skelwatch.Camera("door", server, resolution=SIZE) as camera:
        first = raise_event(camera)
    assert next(watch).event.id == first.id
