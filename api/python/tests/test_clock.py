import numpy as np
import pytest

from skelwatch.capture import CameraError
from skelwatch.capture.clock import CaptureClock, RateLimit
from skelwatch.capture.live import _DecoderLoad

TRUE_TIMES = 1000 + np.arange(25 * 600) / 25


def capture_times(presentations, arrivals):
    clock = CaptureClock()
    return np.array([clock.capture_time(*pair) for pair in zip(presentations, arrivals, strict=True)])


@pytest.mark.parametrize("drift", [-0.002, 0, 0.002])
def test_bursts_and_drift_do_not_reach_the_times(drift):
    delays = 0.05 + np.random.default_rng(1).exponential(0.02, len(TRUE_TIMES))
    delays[::500] = 1
    arrivals = np.maximum.accumulate(TRUE_TIMES + delays)
    captured = capture_times((TRUE_TIMES - 1000) * (1 + drift), arrivals)
    # The first frame was a second late, which shows only once those behind it have come.
    assert np.abs(captured - TRUE_TIMES)[50:].max() < 0.1
    assert np.abs(np.diff(captured[50:]) - 0.04).max() < 0.02


@pytest.mark.parametrize(
    "presentations",
    [[None] * len(TRUE_TIMES), TRUE_TIMES / 2, TRUE_TIMES * 2, TRUE_TIMES % 7],
    ids=["none", "half the pace", "twice the pace", "starting again"],
)
def test_a_wrong_stream_clock_does_not_change_the_pace(presentations):
    captured = capture_times(presentations, TRUE_TIMES)
    np.testing.assert_allclose(np.diff(captured[200:]), 0.04, atol=1e-3)


@pytest.mark.parametrize(("fps", "want"), [(5, 5), (15, 15), (25, 12.5), (30, 15), (60, 15)])
def test_rate_limit(fps, want):
    limit = RateLimit(15)
    times = np.arange(10 * fps) / fps + np.random.default_rng(1).uniform(0, 0.003, 10 * fps)
    assert sum(map(limit.keeps, times)) == 10 * want


def test_a_decoder_that_never_waits_is_behind():
    def decode(busy):
        load = _DecoderLoad()
        for start in load._window_start + np.arange(0, 30, 0.1):
            load.add(start, start + busy)

    decode(0.08)
    with pytest.raises(CameraError, match="smaller stream"):
        decode(0.099)
