"""Reads one frame's people from an array, or from an estimator's own result, without importing the estimator."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Size = tuple[float, float]

# Estimators guess at the joints that they cannot see. `skelwatch score` has the same floor for their files.
_MIN_CONFIDENCE = 0.1
# MoveNet reports its one or six people whether or not they are there. This is TensorFlow.js's threshold.
_MOVENET_MIN_PERSON_SCORE = 0.25
_MOVENET_SINGLE_SHAPE = (1, 1, 17, 3)
_MOVENET_MULTI_SHAPE = (1, 6, 56)


@dataclass
class People:
    """One frame's skeletons, shaped [people, joints, 3], and their ids if they have any.

    An estimator's result also has a `resolution`, and a `layout` unless that is COCO-17. Its skeletons are
    x, y and confidence in pixels. An array has neither, and means what the camera's settings say.
    """

    skeletons: NDArray[np.float32]
    tracks: list[int] | None = None
    resolution: tuple[int, int] | None = None
    layout: str = ""


def read_people(
    result: Any, tracks: Iterable[int] | None, resolution: tuple[int, int], letterbox: Size | None
) -> People:
    """Recognises what `result` is. `resolution` is 0, 0 when it is unknown."""
    people = _recognise(result, resolution, letterbox)
    if tracks is not None:
        people.tracks = [int(track) for track in tracks]
        if len(people.tracks) != len(people.skeletons):
            raise ValueError(f"{len(people.tracks)} tracks for {len(people.skeletons)} people")
    return people


def with_confidence(people: ArrayLike) -> NDArray[np.float32]:
    """Takes [people, joints, 2 or 3]. Without confidences, a joint at 0, 0 is missing."""
    skeletons = np.asarray(people, dtype=np.float32)
    if skeletons.size == 0:
        return skeletons.reshape(0, 0, 3)
    if skeletons.ndim != 3 or skeletons.shape[2] not in (2, 3):
        raise ValueError(f"people have shape {skeletons.shape}, want (people, joints, 3): x, y, confidence")
    if skeletons.shape[2] == 2:
        return np.dstack([skeletons, skeletons.any(axis=2)])
    return skeletons


def _recognise(result: Any, resolution: tuple[int, int], letterbox: Size | None) -> People:
    # Ultralytics gives a list of one result for one image.
    if isinstance(result, list) and len(result) == 1 and hasattr(result[0], "orig_shape"):
        result = result[0]
    if hasattr(result, "orig_shape"):
        return _from_ultralytics(result)
    if hasattr(result, "pose_landmarks"):
        return _from_mediapipe(result.pose_landmarks, _known(resolution, "MediaPipe"))
    # TensorFlow Hub's MoveNet gives a dictionary, and TensorFlow Lite's the bare array.
    if isinstance(result, Mapping) and "output_0" in result:
        result = result["output_0"]
    array = np.asarray(result, dtype=np.float32)
    if array.shape in (_MOVENET_SINGLE_SHAPE, _MOVENET_MULTI_SHAPE):
        return _from_movenet(array[0], _known(resolution, "MoveNet"), letterbox)
    return People(with_confidence(array))


def _known(resolution: tuple[int, int], estimator: str) -> tuple[int, int]:
    if not all(resolution):
        raise ValueError(f"{estimator}'s results do not hold the image's size: give resolution=(width, height)")
    return resolution


def _from_ultralytics(result: Any) -> People:
    """Takes one frame's Results, from predict or track, on any device."""
    height, width = result.orig_shape
    if len(result.boxes or ()) == 0:
        return People(with_confidence([]), resolution=(width, height))
    if result.keypoints is None:
        raise ValueError("this result has no keypoints: use a pose model, such as yolo11n-pose.pt")
    skeletons = with_confidence(result.keypoints.data.tolist())
    # Some versions move a doubtful joint to 0, 0 and leave its confidence.
    skeletons[~skeletons[..., :2].any(axis=2), 2] = 0
    tracks = None if result.boxes.id is None else [int(track) for track in result.boxes.id.tolist()]
    return People(_without_guesses(skeletons), tracks, (width, height))


def _from_mediapipe(landmarks: Any, resolution: tuple[int, int]) -> People:
    if not landmarks:
        bodies = []
    elif hasattr(landmarks, "landmark"):  # solutions.pose and solutions.holistic
        bodies = [landmarks.landmark]
    elif hasattr(landmarks[0], "x"):  # HolisticLandmarker
        bodies = [landmarks]
    else:  # PoseLandmarker
        bodies = landmarks
    width, height = resolution
    skeletons = with_confidence([[(p.x * width, p.y * height, p.visibility) for p in body] for body in bodies])
    return People(_without_guesses(skeletons), resolution=resolution, layout="mediapipe33")


def _from_movenet(rows: NDArray[np.float32], resolution: tuple[int, int], letterbox: Size | None) -> People:
    """Takes y, x and score as fractions of the network's input, in which the image is centred."""
    joints = rows.reshape(len(rows), -1)[:, : 17 * 3].reshape(-1, 17, 3)
    # MultiPose ends each row with a box and the person's score.
    person_scores = rows[:, -1] if rows.ndim == 2 else joints[..., 2].mean(axis=1)
    skeletons = joints[person_scores >= _MOVENET_MIN_PERSON_SCORE][..., [1, 0, 2]]
    image = np.array(resolution)
    shape = np.array(letterbox or resolution)
    padded = shape * (image / shape).max()
    skeletons[..., :2] = skeletons[..., :2] * padded - (padded - image) / 2
    return People(_without_guesses(skeletons), resolution=resolution)


def _without_guesses(skeletons: NDArray[np.float32]) -> NDArray[np.float32]:
    skeletons[skeletons[..., 2] < _MIN_CONFIDENCE, 2] = 0
    return skeletons
