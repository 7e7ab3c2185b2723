"""Logs a camera's problems once, however many frames repeat them."""

import logging
import math
import time
from collections.abc import Hashable, Iterable

from skelwatch.v1.pose_pb2 import InputProblem
from skelwatch.v1.scoring_pb2 import StreamResponse

logger = logging.getLogger("skelwatch")

# A problem is logged again after it has been absent for this many seconds.
_FORGET_AFTER = 120


class ProblemLog:
    """The log of one camera, whose name starts each message."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._last_seen: dict[Hashable, float] = {}

    def report(self, key: Hashable, message: str, level: int = logging.WARNING) -> None:
        """Logs the message, unless the problem with this key is still going on."""
        now = time.monotonic()
        if now - self._last_seen.get(key, -math.inf) > _FORGET_AFTER:
            logger.log(level, "%s: %s", self._name, message)
        self._last_seen[key] = now

    def clear(self) -> None:
        """Lets every problem be logged again."""
        self._last_seen.clear()

    def report_input(self, problems: Iterable[InputProblem]) -> None:
        for problem in problems:
            level = logging.ERROR if problem.severity == "unusable" else logging.WARNING
            message = f"input {problem.severity}: {problem.cause}: {problem.remedy}"
            self.report((problem.code, problem.severity), message, level)

    def report_reply(self, reply: StreamResponse) -> None:
        if reply.HasField("refusal"):
            refusal = reply.refusal
            self.report(("refusal", refusal.reason), f"frame {reply.frame} refused: {refusal.field}: {refusal.message}")
        self.report_input(reply.problems)
