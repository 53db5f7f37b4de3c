import json

import numpy as np
import pytest

from planmend import InputError
from planmend.detectors.continuous import Estimate, Parameter, find_repair

PARAMETERS = [
    Parameter("mass", 2.0, 0.2, 20),
    Parameter("drag", 0.5, 0, 5),
    Parameter("wind", 0.0, -5, 5),
    Parameter("polarity", 1.0, -1, 1, is_switch=True),
]
BELIEVED = {parameter.name: parameter.value for parameter in PARAMETERS}
FORCES, SPEEDS = np.random.default_rng(0).uniform(-3, 3, (2, 120))


def acceleration(p):
    return (p["polarity"] * FORCES - p["drag"] * SPEEDS + p["wind"]) / p["mass"]


def readings(changes, noise=0.05, seed=1):
    return acceleration(BELIEVED | changes) + np.random.default_rng(seed).normal(0, noise, 120)


@pytest.mark.parametrize("is_smooth", [True, False])
@pytest.mark.parametrize(
    "changes", [{}, {"mass": 2.5}, {"wind": -0.4}, {"polarity": -1}, {"drag": 1.0, "wind": 1.0}]
)
def test_only_what_changed_is_reported(changes, is_smooth):
    repair = find_repair(acceleration, readings(changes), 0.05, PARAMETERS, is_smooth=is_smooth)
    assert repair.changes == pytest.approx(changes, rel=0.06)
    assert repair.is_explained
    assert not repair.rivals
    assert json.loads(json.dumps(repair.to_json()))["subject"] == repair.subject


def test_a_nuisance_parameter_that_sticks_is_not_taken_for_a_change():
    times = np.linspace(0, 1, 50)

    def path(p):
        # A dead stop leaves no slope to lead from the first guess to the start.
        return max(p["start"], 0) * p["gain"] + p["lift"] + times

    parameters = [Parameter("lift", 0.0, -5, 5), Parameter("gain", 1.0, 0.1, 5)]
    start = Parameter("start", -0.1, -2, 2, scale=1)
    repair = find_repair(path, times + 0.3, 0.01, parameters, nuisance=[start])
    assert (repair.changes, repair.is_explained) == ({}, True)
    assert repair.values["start"] == pytest.approx(0.3, abs=0.01)


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    fits = [
        find_repair(acceleration, readings({"mass": 2.5}, seed=seed), 0.05, PARAMETERS)
        for seed in range(40)
    ]
    masses = [fit.estimates[0] for fit in fits]
    assert sum(mass.low < 2.5 < mass.high for mass in masses) >= 35
    assert all(mass.high - mass.low < 0.1 for mass in masses)


def test_a_narrow_interval_is_printed_with_enough_digits():
    estimate = Estimate("wind", 0, -1500.02, -1500.03, -1500.01)
    assert str(estimate) == "wind 0 -> -1500.02 (-1500.03 to -1500.01)"


def test_parameters_that_act_alike_are_said_to():
    parameters = [Parameter("mass", 2.0, 0.2, 20), Parameter("gain", 1.0, 0.1, 10)]
    repair = find_repair(lambda p: p["gain"] * FORCES / p["mass"], FORCES / 2.5, 0.01, parameters)
    assert repair.changes == pytest.approx({"mass": 2.5}, rel=1e-3)
    assert repair.rivals[0][0].value == pytest.approx(0.8, rel=1e-3)
    assert "cannot tell this from gain" in str(repair)


@pytest.mark.parametrize("noise", [0.05, 1e-4])
@pytest.mark.parametrize("changes", [{}, {"drag": 0.8}, {"mass": 3.0, "wind": 0.5}])
def test_outliers_neither_bend_the_fit_nor_add_to_it(changes, noise):
    observed = readings(changes, noise)
    observed[::10] += 30
    repair = find_repair(acceleration, observed, noise, PARAMETERS, has_outliers=True)
    assert repair.changes == pytest.approx(changes, rel=0.06)
    assert repair.is_explained


def test_a_rounded_path_from_an_unknown_start_is_enough():
    times = np.linspace(0, 10, 80)

    def path(p):
        return p["start"] + times**2 / p["mass"]

    observed = path({"start": 3.3, "mass": 2.5}).round()
    start = Parameter("start", 0.0, -10, 10)
    repair = find_repair(path, observed, 0.02, PARAMETERS[:1], resolution=1, nuisance=[start])
    assert repair.changes == pytest.approx({"mass": 2.5}, rel=0.005)
    assert repair.values["start"] == pytest.approx(3.3, abs=0.1)


def test_what_no_parameter_explains_is_flagged():
    repair = find_repair(acceleration, readings({}) + np.sin(9 * FORCES), 0.05, PARAMETERS)
    assert not repair.is_explained
    assert not repair.estimates


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="parameter mass"):
        Parameter("mass", 1, 2, 3)
    with pytest.raises(InputError, match="noise must be above 0"):
        find_repair(acceleration, readings({}), 0, PARAMETERS)
    with pytest.raises(InputError, match="shape"):
        find_repair(acceleration, [1.0], 1, PARAMETERS)
