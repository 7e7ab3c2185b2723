"""The pose estimators. Each takes an RGB image and its time, and gives something that Camera.score takes."""

import functools
import importlib
import io
import os
import sys
import threading
import weakref
import zipfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from skelwatch.capture import CameraError
from skelwatch.capture.settings import Settings
from skelwatch.capture.video import Image
from skelwatch.problems import logger

Estimator = Callable[[Image, float], Any]

_MEDIAPIPE_REMEDY = (
    "MediaPipe 0.10.21, which holds its own weights, needs Python 3.10 to 3.12: with one of those, "
    "pip install './api/python[camera]'. Or install a later mediapipe and give --model pose_landmarker_full.task, "
    "or choose --estimator ultralytics"
)

# The libraries import their parts and fetch their weights in ways that are not safe from several threads.
_loading = threading.Lock()


def load(settings: Settings) -> Estimator:
    with _loading:
        if settings.estimator == "mediapipe":
            return _mediapipe(settings)
        if settings.estimator == "ultralytics":
            return _ultralytics(settings)
        return _custom(settings)


def _mediapipe(settings: Settings) -> Estimator:
    mediapipe = _import("mediapipe", _MEDIAPIPE_REMEDY)
    if settings.model is None and not hasattr(mediapipe, "solutions"):
        raise CameraError(f"MediaPipe {mediapipe.__version__} has no weights. {_MEDIAPIPE_REMEDY}")
    people = settings.people or 1
    if people == 1:
        _warn_of_one_person(settings.name)
    if settings.model is None and people == 1:
        # It holds on to somebody who has fallen better than the landmarker does. Its smoothing would blunt the fall.
        pose = mediapipe.solutions.pose.Pose(smooth_landmarks=False)
        return lambda image, _: pose.process(image)
    try:
        bundle = Path(settings.model).read_bytes() if settings.model else _bundle_own_weights(mediapipe)
        return _Landmarker(mediapipe, bundle, people)
    except (OSError, RuntimeError, ValueError) as error:
        raise CameraError(f"cannot load {settings.model or 'the weights'} into MediaPipe: {error}") from None


@functools.cache  # once for each camera, however often it is restarted
def _warn_of_one_person(camera: str) -> None:
    logger.warning(
        "%s: MediaPipe follows one person at a time, so it sees no fight or crowd, nor a second person's fall. "
        "For several people, give --people N or --estimator ultralytics",
        camera,
    )


class _Landmarker:
    """MediaPipe's PoseLandmarker, which can follow several people."""

    def __init__(self, mediapipe: ModuleType, bundle: bytes, people: int) -> None:
        vision = mediapipe.tasks.vision
        options = vision.PoseLandmarkerOptions(
            mediapipe.tasks.BaseOptions(model_asset_buffer=bundle), vision.RunningMode.VIDEO, num_poses=people
        )
        self._mediapipe = mediapipe
        self._landmarker = vision.PoseLandmarker.create_from_options(options)
        weakref.finalize(self, self._landmarker.close)
        self._milliseconds = 0

    def __call__(self, image: Image, time: float) -> Any:
        # It refuses a time that does not rise, and the system's clock can be set back.
        self._milliseconds = max(self._milliseconds + 1, round(time * 1000))
        wrapped = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, image)
        return self._landmarker.detect_for_video(wrapped, self._milliseconds)


def _bundle_own_weights(mediapipe: ModuleType) -> bytes:
    """Packs the two networks in MediaPipe's wheel as the .task file that PoseLandmarker wants."""
    from mediapipe.tasks.python.metadata.metadata_writers.metadata_writer import MetadataWriter

    modules = Path(mediapipe.__path__[0]) / "modules"
    # The landmark network takes pixels from 0 to 1, and lacks the metadata that says so.
    writer = MetadataWriter.create(bytearray((modules / "pose_landmark/pose_landmark_full.tflite").read_bytes()))
    writer.add_general_info("pose landmarks")
    writer.add_image_input(norm_mean=[0.0], norm_std=[255.0])
    bundle = io.BytesIO()
    with zipfile.ZipFile(bundle, "w") as archive:
        archive.write(modules / "pose_detection/pose_detection.tflite", "pose_detector.tflite")
        archive.writestr("pose_landmarks_detector.tflite", bytes(writer.populate()[0]))
    return bundle.getvalue()


def _ultralytics(settings: Settings) -> Estimator:
    # This turns its usage analytics off. It still fetches the weights that it is asked for.
    os.environ.setdefault("YOLO_OFFLINE", "true")
    # It prints on standard output, where --out may be writing.
    os.environ.setdefault("YOLO_VERBOSE", "false")
    ultralytics = _import("ultralytics", "pip install ultralytics, which is under the AGPL")
    name = settings.model or "yolo11n-pose.pt"
    try:
        model = ultralytics.YOLO(name)
    except OSError as error:
        raise CameraError(f"cannot load {name}: {error}") from None
    if model.task != "pose":
        raise CameraError(f"{name} is no pose model: use one such as yolo11n-pose.pt")
    options = {"max_det": settings.people} if settings.people else {}
    # It takes an array for BGR.
    return lambda image, _: model(image[..., ::-1].copy(), verbose=False, **options)


def _custom(settings: Settings) -> Estimator:
    module_name, function_name = settings.estimator.split(":")
    sys.path.append(os.getcwd())
    module = _import(module_name, "it must be installed, or in the current folder")
    if not hasattr(module, function_name):
        raise CameraError(f"{module_name} has no {function_name}")
    create = getattr(module, function_name)
    estimate = create(settings.model) if settings.model else create()
    return lambda image, _: estimate(image)


def _import(name: str, remedy: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        if "libGL" in str(error) or "libg" in str(error):
            remedy = "OpenCV needs it; on Debian or Ubuntu, apt install libgl1 libglib2.0-0"
        raise CameraError(f"cannot import {name} ({error}): {remedy}") from None
