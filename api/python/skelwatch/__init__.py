"""Stream skeletons to skelwatchd, and get scores and alarms back.

Replies are the messages in skelwatch.v1. skelwatch.aio has the same classes for asyncio.
"""

from skelwatch import aio
from skelwatch.camera import Camera, CameraGroup
from skelwatch.clip import Clip, frame_scores
from skelwatch.server import Server

__all__ = ["Camera", "CameraGroup", "Clip", "Server", "aio", "frame_scores"]
