"""Stream skeletons to skelwatchd and get anomaly scores back. Replies are the messages in skelwatch.v1."""

from skelwatch.camera import Camera
from skelwatch.server import Server

__all__ = ["Camera", "Server"]
