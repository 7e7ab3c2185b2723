"""skelwatch-camera as a process, with an estimator whose right answers are known."""

import contextlib
import http.server
import json
import struct
import sys
import threading
import time
from datetime import datetime
from fractions import Fraction

import av
import numpy as np
import pytest
import square
from programs import CAMERA, PATIENCE, Program, eventually, free_address, listens, run_camera
from scene import FORBIDDEN

import skelwatch
from skelwatch.v1.events_pb2 import EVENT_PHASE_END

SQUARE = "--estimator=square:create"
PASSWORD = "s3cr@t!"


def track(text):
    """Returns the times and the noses' x and y in JSON lines, but for a last line that is still being written."""
    lines = [json.loads(line) for line in text.split("\n")[1:-1]]
    times = [datetime.fromisoformat(line["time"]).timestamp() for line in lines]
    return np.array(times), np.array([line["detections"][0]["joints"][:2] for line in lines])


def frames_in(path):
    return path.read_text().count("\n") if path.exists() else 0


def test_a_file_keeps_every_frame_and_its_own_times(tmp_path):
    numbers = [*range(10), *range(20, 40, 2)]
    done = run_camera(square.write(tmp_path / "12:30.mp4", numbers), SQUARE, "--model=0.05", "--out=-")
    assert done.returncode == 0, done.stderr
    times, noses = track(done.stdout)
    np.testing.assert_allclose(times - times[0], np.array(numbers) / 30, atol=1e-3)
    np.testing.assert_allclose(noses, [(20 + n, 40) for n in numbers], atol=1)


def test_video_on_its_side_is_turned(tmp_path):
    video = square.write(tmp_path / "phone.mp4", range(2))
    by_flag = run_camera(video, SQUARE, "--out=-", "--rotate=90").stdout
    # A phone that is held upright writes this matrix into the track's header.
    identity = struct.pack(">9i", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
    clockwise = struct.pack(">9i", 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    before, _, after = video.read_bytes().rpartition(identity)
    video.write_bytes(before + clockwise + after)
    for output in (by_flag, run_camera(video, SQUARE, "--out=-").stdout):
        assert '"240x320"' in output
        np.testing.assert_allclose(track(output)[1][0], (239 - 40, 20), atol=1)


def test_files_run_to_their_end_and_a_bad_one_stops_no_other(serve, tmp_path):
    server = skelwatch.Server(serve().address)
    server.update_camera("good", zones=[FORBIDDEN])
    square.write(tmp_path / "good.mp4", range(90))
    (tmp_path / "bad.mp4").write_text("no video")
    config = tmp_path / "cameras.yaml"
    config.write_text(f"cameras:\n  bad: {tmp_path}/bad.mp4\n  good: {tmp_path}/good.mp4")
    done = run_camera("--config", config, SQUARE, "--server", server.address)
    assert done.returncode == 1 and "bad: cannot read" in done.stderr and "Traceback" not in done.stderr
    assert "good: intrusion event" in done.stderr
    (event,) = eventually(lambda: [e for e in server.events(kinds=["intrusion"]) if e.phase == EVENT_PHASE_END])
    assert event.end_frame == 89 and event.end_time.ToNanoseconds() <= time.time_ns()


def test_a_file_without_a_server_fails_and_says_why(tmp_path):
    done = run_camera(square.write(tmp_path / "a.mp4", range(2)), SQUARE, "--server", free_address())
    assert done.returncode == 1 and "is skelwatchd running" in done.stderr


class RTSPServer(Program):
    """MediaMTX with one endless video, which only the user admin may read."""

    def __init__(self, folder):
        self.address = free_address()
        settings = {
            "rtspAddress": self.address,
            "rtspTransports": ["tcp"],
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": "admin", "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": None},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings))
        super().__init__("mediamtx", folder / "mediamtx.yml")

    def start(self):
        super().start()
        eventually(lambda: listens(self.address))
        Program(sys.executable, "square.py", f"rtsp://{self.address}/hall")

    def url(self, password=PASSWORD):
        return f"rtsp://admin:{password}@{self.address}/hall"


def test_a_slow_estimator_costs_frames_and_not_their_times(tmp_path):
    out = tmp_path / "poses.jsonl"
    camera = Program(*CAMERA, RTSPServer(tmp_path).url(), SQUARE, "--model=0.2", "--out", out)
    eventually(lambda: frames_in(out) > 25)
    times, noses = track(out.read_text())
    # The square moves a pixel a frame, so it tells when each frame was captured.
    steps = np.diff(noses[10:, 0]) % square.PERIOD
    assert steps.mean() > 4 and camera.log().count("frames are dropped") == 1
    assert np.median(np.abs(np.diff(times[10:]) - steps / square.FPS)) < 0.01
    assert times[-1] == pytest.approx(time.time(), abs=PATIENCE)


def test_it_outlives_camera_and_server_and_logs_no_password(serve, tmp_path):
    daemon, rtsp = serve(), RTSPServer(tmp_path)
    config = tmp_path / "cameras.yaml"
    config.write_text(f"cameras:\n  hall: {rtsp.url()}\n  locked: {rtsp.url('wr0ng')}")
    daemon.kill()
    camera = Program(*CAMERA, "--config", config, SQUARE, "--server", daemon.address)

    def logged(text, count=1):
        eventually(lambda: camera.log().count(text) >= count)

    def frames_arrive():
        since = time.time()
        server = skelwatch.Server(daemon.address)
        eventually(lambda: any(info.status.last_frame_time.seconds > since for info in server.cameras()))

    logged("is skelwatchd running")
    daemon.start()
    logged("hall: streaming to")
    daemon.kill()
    logged("is skelwatchd running", 2)
    daemon.start()
    logged("hall: streaming to", 2)
    rtsp.freeze()
    logged("it does not answer")
    rtsp.kill()
    logged("Connection refused")
    rtsp.start()
    logged(f"hall: reading rtsp://{rtsp.address} at 320x240", 2)
    frames_arrive()
    logged("refuses the user name or password")

    camera.process.terminate()
    assert camera.process.wait(PATIENCE) == 0
    assert "s3cr" not in camera.log() and "wr0ng" not in camera.log() and "Traceback" not in camera.log()


def test_one_of_several_cameras_is_restarted_after_a_crash(serve, tmp_path):
    url, config = RTSPServer(tmp_path).url(), tmp_path / "cameras.yaml"
    config.write_text(f"cameras:\n  a: {url}\n  b: {url}")
    camera = Program(*CAMERA, "--config", config, "--estimator=square:create_flaky", "--server", serve().address)
    eventually(lambda: camera.log().count("streaming to") == 2)
    assert "RuntimeError: out of memory for rtsp://127.0.0.1\n" in camera.log()


def test_a_wrong_token_ends_a_single_camera(serve, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_text("a-token-for-the-test stream\n")
    done = run_camera(RTSPServer(tmp_path).url(), SQUARE, "--server", serve("--tokens", tokens).address)
    assert done.returncode == 1 and "SKELWATCH_TOKEN" in done.stderr


class MotionJPEG(http.server.BaseHTTPRequestHandler):
    """Ten frames a second, which FFmpeg would stamp as 25."""

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=frame")
        self.end_headers()
        encoder = av.CodecContext.create("mjpeg", "w")
        encoder.width, encoder.height = square.WIDTH, square.HEIGHT
        encoder.pix_fmt, encoder.time_base = "yuvj420p", Fraction(1, 10)
        for n in range(25):
            frame = av.VideoFrame.from_ndarray(square.image(n), "rgb24")
            frame.pts = n
            data = bytes(encoder.encode(frame)[0])
            self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(data))
            self.wfile.write(data + b"\r\n")
            time.sleep(0.1)


def test_motion_jpeg_has_its_real_pace(tmp_path):
    out = tmp_path / "poses.jsonl"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), MotionJPEG) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        Program(*CAMERA, f"http://127.0.0.1:{server.server_port}/video", SQUARE, "--out", out)
        eventually(lambda: frames_in(out) > 15)
        server.shutdown()
    assert np.median(np.diff(track(out.read_text())[0])) > 0.08
