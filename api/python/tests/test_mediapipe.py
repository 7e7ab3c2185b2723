"""The real MediaPipe, with its own weights, on real videos."""

import itertools
import json

import av
import numpy as np
import pytest
from programs import run_camera
from scene import near, scores

import skelwatch
from skelwatch.capture.estimators import _bundle_own_weights, _Landmarker

mediapipe = pytest.importorskip("mediapipe")


def images(path, count):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in itertools.islice(container.decode(video=0), count)]


def coco(landmarks, width, height):
    """Picks the joints by MediaPipe's own names."""
    parts = ["EYE", "EAR", "SHOULDER", "ELBOW", "WRIST", "HIP", "KNEE", "ANKLE"]
    names = ["NOSE"] + [f"{side}_{part}" for part in parts for side in ("LEFT", "RIGHT")]
    points = [landmarks[mediapipe.solutions.pose.PoseLandmark[name]] for name in names]
    return [[(p.x * width, p.y * height, p.visibility if p.visibility >= 0.1 else 0) for p in points]]


@pytest.mark.parametrize("api", ["solutions", "tasks"])
def test_results_score_as_their_joints_do(serve, videos, api):
    if api == "solutions":
        pose = mediapipe.solutions.pose.Pose()
        estimate, landmarks = lambda image, _: pose.process(image), lambda result: result.pose_landmarks.landmark
    else:
        estimate = _Landmarker(mediapipe, _bundle_own_weights(mediapipe), 1)
        landmarks = lambda result: result.pose_landmarks[0]  # noqa: E731
    server, size = serve().address, (640, 360)
    with skelwatch.Camera("a", server, resolution=size) as a, skelwatch.Camera("b", server, resolution=size) as b:
        assert not a.score(estimate(np.zeros((360, 640, 3), np.uint8), 0)).detections
        b.score([])
        for n, image in enumerate(images(videos / "walks-and-reads.mp4", 30), 1):
            result = estimate(image, n / 30)
            want = scores(b.score(coco(landmarks(result), *size)))
            assert scores(a.score(result)) == near(want)
    assert want[0] is not None
    with pytest.raises(ValueError, match="resolution="):
        skelwatch.Camera("c", server).score(result)


def test_the_command_says_when_it_sees_one_person_and_can_see_two(videos, tmp_path):
    path = tmp_path / "two.mp4"
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 15, {"preset": "ultrafast", "crf": "15"})
        stream.codec_context.width, stream.codec_context.height = 800, 480
        pairs = zip(images(videos / "fall-backwards.mp4", 50), images(videos / "fall-from-chair.mp4", 50), strict=True)
        for pair in pairs:
            image = np.hstack([half[:, 120:520] for half in pair])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())

    for flags, want in (([], 1), (["--people=3"], 2)):
        done = run_camera(path, "--out=-", *flags)
        assert done.returncode == 0, done.stderr
        assert max(len(json.loads(line).get("detections", [])) for line in done.stdout.splitlines()) == want
        assert ("one person at a time" in done.stderr) == (want == 1)
