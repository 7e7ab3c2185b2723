import json
import subprocess
import time

import grpc
import numpy as np
import pytest
from programs import free_address
from scene import FORBIDDEN, SIZE, near, people, raise_event, scores, write_alphapose

import skelwatch
from skelwatch.v1.scoring_pb2 import REFUSAL_REASON_JOINT_COUNT


@pytest.mark.parametrize("settings", [{}, {"replay": True}, {"axes": "yx", "fractions": True}])
def test_scores_and_acts_equal_the_command_lines(serve, tmp_path, settings):
    file = write_alphapose(tmp_path / "results.json", map(people, range(80)))
    lines = subprocess.check_output(["skelwatch", "score", file, "--resolution", "856x480", "--json"])
    want = [json.loads(line)["people"] for line in lines.splitlines()]
    assert want[-1][1]["score"] > 0

    with skelwatch.Camera("door", serve().address, resolution=SIZE, **settings) as camera:
        for n in range(80):
            sent = (people(n) / (*SIZE, 1))[..., [1, 0, 2]] if "axes" in settings else people(n)
            reply = camera.score(sent)
            # Fractions lose the last bits of a coordinate.
            assert scores(reply) == near([person["score"] for person in want[n]], rel=1e-2)
    for got, person in zip(reply.detections, want[-1], strict=True):
        acts = {act: getattr(got.acts, act) for act in ("fall", "lying", "fight", "run", "ride")}
        assert acts == pytest.approx(person["acts"], abs=1e-3)


def test_forms_of_input(serve):
    with skelwatch.Camera("forms", serve().address, resolution=SIZE) as camera:
        assert [person.track for person in camera.score(people(0), tracks=[7, 0]).detections] == [7, 0]
        assert len(camera.score(people(1)[..., :2], time=time.time()).detections) == 2
        assert not camera.score([]).detections
        one_joint_unknown = people(3)
        one_joint_unknown[0, 9] = np.nan
        assert not camera.score(one_joint_unknown).HasField("refusal")
        with pytest.raises(ValueError, match="shape"):
            camera.score(people(0)[0])
        with pytest.raises(ValueError, match="1 tracks for 2 people"):
            camera.score(people(0), tracks=[1])
        assert camera.score([]).frame == 4


def test_refusals_and_problems_are_logged_once(serve, caplog):
    with skelwatch.Camera("odd", serve().address, resolution=SIZE) as camera:
        for _ in range(3):
            assert camera.score(np.ones((1, 16, 3))).refusal.reason == REFUSAL_REASON_JOINT_COUNT
        replies = [camera.score(people(n)[:1] / (*SIZE, 1)) for n in range(200)]
    assert caplog.text.count("frame.detections[0].joints") == 1
    problem = replies[-1].problems[0]
    assert replies[-2].problems and "fraction" in problem.cause
    assert caplog.text.count(f"odd: input {problem.severity}: {problem.cause}: {problem.remedy}") == 1


def test_a_replay_raises_nothing_and_does_not_reconnect(serve):
    daemon = serve()
    server = skelwatch.Server(daemon.address)
    for name in ("replayed", "live"):
        server.edit_camera(name, put_zone=FORBIDDEN)
    replayed = skelwatch.Camera("replayed", server, resolution=SIZE, replay=True)
    for n in range(200):
        replayed.score(people(n))
    with skelwatch.Camera("live", server, resolution=SIZE) as live:
        raise_event(live)
    assert {event.camera for event in server.events()} == {"live"}

    daemon.kill()
    daemon.start()
    with pytest.raises(grpc.RpcError):
        replayed.score([])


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


def test_a_frozen_server_is_noticed_and_a_quiet_camera_is_not_cut_off(serve):
    daemon = serve()
    server = skelwatch.Server(daemon.address, reply_timeout=2, reconnect_for=0)
    with skelwatch.Camera("door", server, resolution=SIZE) as camera:
        camera.score([])
        time.sleep(2.5)
        camera.score([])
        assert camera.reconnects == 0
        daemon.freeze()
        with pytest.raises(grpc.RpcError, match="did not reply in 2 s") as caught:
            camera.score([])
        assert caught.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        daemon.thaw()
        assert camera.score([]).frame == 3


def test_loopback_does_not_go_through_a_proxy(serve, monkeypatch):
    port = serve().address.split(":")[1]
    for name in ("no_proxy", "NO_PROXY", "no_grpc_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://{free_address()}")
    for address in (f"127.0.0.1:{port}", f"localhost:{port}"):
        assert skelwatch.Server(address).model().id
        subprocess.run(["skelwatch", "cameras", "--server", address], check=True)


def test_a_group_scores_as_single_cameras_do(serve, caplog):
    daemon = serve()
    single = skelwatch.Camera("taken", daemon.address, resolution=SIZE)
    with single, skelwatch.CameraGroup(daemon.address, resolution=SIZE) as group:
        group.add("swapped", axes="yx")
        for n in range(70):
            want = scores(single.score(people(n)))
            frames = {"door": people(n), "taken": people(n), "flat": people(n)[0], "swapped": people(n)[..., [1, 0, 2]]}
            replies = group.score(frames)
            assert {id: scores(reply) for id, reply in replies.items()} == {
                "door": near(want),
                "swapped": near(want),
            }
        assert None not in want
        assert {id: error.code().name for id, error in group.errors.items()} == {
            "taken": "ALREADY_EXISTS",
            "flat": "INVALID_ARGUMENT",
        }
        assert caplog.text.count("taken: not scored") == 1

        daemon.kill()
        daemon.start()
        replies = group.score({"door": people(70), "taken": people(70)})
        assert [replies[id].frame for id in ("door", "taken")] == [70, 70] and not group.errors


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
    subprocess.run(["skelwatch", "load", "--cameras=1", "--settle=0s", "--duration=2s", "--rate=5", *flags], check=True)
