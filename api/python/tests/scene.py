"""Made-up skeletons."""

import json

import numpy as np
import pytest

SIZE = (856, 480)
# COCO-17 of somebody who faces the camera, in pixels from the nose.
_LEFT_SIDE = [(2, -2), (5, -1), (11, 13), (14, 31), (15, 47), (7, 50), (7, 73), (7, 96)]
BODY = np.array([[0, 0]] + [[side * x, y] for x, y in _LEFT_SIDE for side in (1, -1)])
# A zone over the whole image, in which anybody raises an event.
FORBIDDEN = {
    "name": "vault",
    "intrusion": True,
    "corners": [{"x": x, "y": y} for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)]],
}


def people(n):
    """Two people drift along. From frame 60 the second throws every joint about."""
    skeletons = np.full((2, 17, 3), 0.9, dtype=np.float32)
    skeletons[0, :, :2] = BODY + (100 + n, 100)
    skeletons[1, :, :2] = BODY + (700 - n, 300)
    if n >= 60:
        skeletons[1, :, :2] += np.random.default_rng(n).normal(0, 7, (17, 2))
    return skeletons


def write_alphapose(path, frames):
    entries = [
        {"image_id": f"{n}.jpg", "keypoints": skeleton.ravel().tolist(), "score": 2}
        for n, frame in enumerate(frames)
        for skeleton in frame
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(entries))
    return path


def scores(reply):
    return [person.score if person.HasField("score") else None for person in reply.detections]


def near(want, rel=1e-4):
    """Compares with scores, of which some may be None."""
    return [score if score is None else pytest.approx(score, rel=rel, abs=rel) for score in want]


def raise_event(camera):
    """Streams until a reply has an event, which it does only once the event is stored."""
    return next(event for n in range(50_000) for event in camera.score(people(abs(n % 100 - 50))).events)
