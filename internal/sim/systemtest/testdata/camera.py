"""Streams one person at 25 frames a second until SIGTERM, and checks every reply."""

import signal
import sys
import threading
import time

import numpy as np
import skelwatch

stop = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: stop.set())
person = np.ones((1, 17, 3))
person[0, :, 0], person[0, :, 1] = 400 + np.arange(17) % 2 * 20, 100 + np.arange(17) * 6
scored, longest = None, 0.0
with skelwatch.Camera(
    sys.argv[1], sys.argv[2], fps=25, resolution=(856, 480)
) as camera:
    for n in range(25 * 300):
        reply = camera.score(person + (50 * np.sin(n / 40), 0, 0))
        assert reply.frame == n, reply
        if reply.HasField("score"):
            longest = max(longest, time.monotonic() - (scored or time.monotonic()))
            scored = time.monotonic()
        time.sleep(0.04)
        if stop.is_set() and reply.HasField("score"):
            break
assert camera.reconnects > 0 and not reply.warming_up, reply
print(f"{camera.reconnects} reconnections, longest gap between scores {longest:.2f} s")
