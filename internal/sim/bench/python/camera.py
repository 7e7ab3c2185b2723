"""Prints the milliseconds of processor time that skelwatch.Camera takes for a frame."""

import argparse
import time

import numpy as np
import skelwatch

WIDTH, HEIGHT, JOINTS = 3840, 2160, 17


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server")
    parser.add_argument("--people", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    options = parser.parse_args()
    random = np.random.default_rng(1)
    places = random.random((options.people, 1, 3)) * (WIDTH - 60, HEIGHT - 180, 0)
    joints = random.random((options.people, JOINTS, 3)) * (60, 180, 0) + (0, 0, 1)
    people = (places + joints).astype(np.float32)
    name = f"python-{options.people}"
    with skelwatch.Camera(name, options.server, resolution=(WIDTH, HEIGHT)) as camera:
        camera.score(people)
        frames = 0
        deadline = time.monotonic() + options.seconds
        start = time.process_time()
        while time.monotonic() < deadline:
            camera.score(people)
            frames += 1
        print(1000 * (time.process_time() - start) / frames)


if __name__ == "__main__":
    main()
