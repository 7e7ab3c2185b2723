"""The skelwatch-camera command: video goes through a pose estimator, and only the skeletons leave the machine."""


class CameraError(Exception):
    """A fault that stops one camera, in words for its user."""
