"""Turns an estimator's output into detections."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skelwatch.v1.pose_pb2 import Detection

# Ultralytics guesses at the joints that it cannot see. `skelwatch score` has the same floor for its files.
_ULTRALYTICS_FLOOR = 0.1


def from_array(people: ArrayLike, tracks: Iterable[int] | None) -> list[Detection]:
    """Takes x, y and confidence, shaped [people, joints, 3]. Without confidences, 0, 0 is a missing joint."""
    skeletons = _with_confidence(people)
    detections = [Detection(joints=skeleton.ravel().tolist()) for skeleton in skeletons]
    if tracks is not None:
        ids = [int(track) for track in tracks]
        if len(ids) != len(detections):
            raise ValueError(f"{len(ids)} tracks for {len(detections)} people")
        for detection, track in zip(detections, ids, strict=True):
            detection.track = track
    return detections


def from_ultralytics(result: Any) -> list[Detection]:
    """Takes one frame's Results, from predict or track, on any device."""
    if len(result.boxes or ()) == 0:
        return []
    if result.keypoints is None:
        raise ValueError("this result has no keypoints: use a pose model, such as yolo11n-pose.pt")
    skeletons = _with_confidence(result.keypoints.data.tolist())
    # Some versions move a doubtful joint to 0, 0 and leave its confidence.
    skeletons[(skeletons[..., 2] < _ULTRALYTICS_FLOOR) | ~skeletons[..., :2].any(axis=2), 2] = 0
    return from_array(skeletons, None if result.boxes.id is None else result.boxes.id.tolist())


def _with_confidence(people: ArrayLike) -> NDArray[np.float32]:
    skeletons = np.asarray(people, dtype=np.float32)
    if skeletons.size == 0:
        return skeletons.reshape(0, 0, 3)
    if skeletons.ndim != 3 or skeletons.shape[2] not in (2, 3):
        raise ValueError(f"people have shape {skeletons.shape}, want (people, joints, 3): x, y, confidence")
    if skeletons.shape[2] == 2:
        return np.dstack([skeletons, skeletons.any(axis=2)])
    return skeletons
