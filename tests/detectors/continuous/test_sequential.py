import numpy as np
import pytest

from planmend import InputError
from planmend.detectors.continuous import ChangeDetector


def first_alarm(detector, errors):
    detector.reset()
    alarms = ((step, detector.update(row)) for step, row in enumerate(errors))
    return next(((step, alarm) for step, alarm in alarms if alarm), None)


def test_false_alarms_stay_under_the_rate_that_is_set():
    detector = ChangeDetector(["a", "b"], false_alarm_rate=0.1, horizon=100)
    runs = np.random.default_rng(0).normal(size=(60, 100, 2))
    assert sum(first_alarm(detector, run) is not None for run in runs) <= 6


@pytest.mark.parametrize(("shift", "longest"), [(0.7, 200), (-2.0, 15), (10.0, 5)])
def test_a_shift_is_found_with_its_channel_side_and_onset(shift, longest):
    errors = np.random.default_rng(1).normal(size=(400, 2))
    errors[100:, 1] += shift
    step, alarm = first_alarm(ChangeDetector(["a", "b"]), errors)
    assert 100 <= step < 100 + longest
    assert (alarm.channel, alarm.is_above) == ("b", shift > 0)
    assert abs(step - alarm.delay - 100) < 30


def test_lone_outliers_and_gaps_raise_no_alarm():
    errors = np.random.default_rng(2).normal(size=(500, 1))
    errors[::25], errors[3::7] = 1e6, np.nan
    assert first_alarm(ChangeDetector(["a"]), errors) is None


def test_calibration_copes_with_correlated_errors():
    runs = np.random.default_rng(3).normal(size=(80, 4, 1)).repeat(15, axis=1) * 1.5
    detector = ChangeDetector(["a"], false_alarm_rate=0.1, horizon=60)
    assert sum(first_alarm(detector, run) is not None for run in runs[40:]) > 15
    detector.calibrate(runs[:40])
    assert sum(first_alarm(detector, run) is not None for run in runs[40:]) <= 8
    with pytest.raises(InputError, match="at least 9 runs"):
        detector.calibrate(runs[:3])


@pytest.mark.parametrize("rate", [0.0, 1.0, "low", float("nan")])
def test_an_impossible_rate_is_refused(rate):
    with pytest.raises(InputError, match="false_alarm_rate"):
        ChangeDetector(["a"], rate)
