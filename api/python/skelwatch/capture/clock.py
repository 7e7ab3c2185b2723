"""Tells when a live frame was captured, and which frames to use."""

import math

# A camera's clock may run this much slower than ours, and its frames' times still keep up.
_MAX_DRIFT = 0.01
# No frame is taken to be older than this many seconds when it arrives. It holds cameras that misstate their rate.
_MAX_DELAY = 2.0
# A frame may come a little early, so that a camera at just the limit loses nothing to jitter.
_EARLY_SHARE = 0.85


class CaptureClock:
    """Puts a stream's presentation times on our own clock.

    The stream's times have the true spacing, where arrivals come in bursts. Our clock has the true date, which
    cameras often lack. So each frame follows the last by the stream's own step, but never passes its arrival.
    """

    def __init__(self) -> None:
        self._last_presentation: float | None = None
        self._last_capture = 0.0

    def capture_time(self, presentation: float | None, arrival: float) -> float:
        capture = arrival
        if presentation is not None and self._last_presentation is not None and presentation > self._last_presentation:
            expected = self._last_capture + (presentation - self._last_presentation) * (1 + _MAX_DRIFT)
            capture = min(max(expected, arrival - _MAX_DELAY), arrival)
        self._last_presentation = presentation
        self._last_capture = capture
        return capture


class RateLimit:
    """Keeps every frame, or every second or third and so on, so that those kept are evenly spaced."""

    def __init__(self, max_fps: float | None) -> None:
        self._min_interval = _EARLY_SHARE / max_fps if max_fps else -math.inf
        self._last_kept = -math.inf

    def keeps(self, seconds: float) -> bool:
        if seconds - self._last_kept < self._min_interval:
            return False
        self._last_kept = seconds
        return True
