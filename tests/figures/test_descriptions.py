from dataclasses import replace

import numpy as np
import pytest

from tempomix.experiment.example import as_experiment
from tempomix.experiment.settings.analysis import Settings
from tempomix.figures.time_axis import TimeAxis
from tempomix.results.descriptions import describe_clusters, describe_curve, time_label
from tempomix.results.sweep import run_analysis
from tempomix.stats.simulation.counts import realistic_experiment

TIMES = [0, 15, 30, 60, 120, 180]


def words(values):
    return describe_curve(np.array(values, float), [f"{time} min" for time in TIMES])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 0.6, 1, 0.5, 0.1, 0], "up, peak at 30 min, back by 120 min"),
        ([1, 0, 0.3, 0.5, 0.5, 0.5], "down, trough at 15 min, partly back"),
        ([0.5, 1, 0.6, 0.2, 0, 0], "up, peak at 15 min, then below the start"),
        ([0, 0.9, 1, 0.95, 1, 0.9], "up by 15 min, stays up"),
        ([1, 1, 0.95, 0.9, 0.4, 0], "down late, after 60 min"),
        ([0, 0.2, 0.35, 0.5, 0.7, 1], "up, through to 180 min"),
        ([0.5, 1, 0.5, 0, 0.4, 0.6], "up, peak at 15 min, trough at 60 min, then up"),
        ([0.5, 0.6, 0.45, 0.5, 0.55, 0.5], "little change"),
    ],
)
def test_a_curve_in_words(values, expected):
    assert words(values) == expected


def test_a_mirrored_curve_gets_the_opposite_words_and_a_shifted_one_the_same():
    opposites = {"up": "down", "peak": "trough", "below": "above"}
    opposites |= {b: a for a, b in opposites.items()}
    for values in np.random.default_rng(0).random((300, 6)) * np.linspace(0.3, 1, 300)[:, None]:
        said = words(values).replace(",", "").split()
        assert words(-values).replace(",", "").split() == [opposites.get(w, w) for w in said]
        assert words(values + 8) == words(values)


def test_conditions_are_named_only_where_they_differ(result, fit):
    pulse, flat = np.array([0, 0.6, 1, 0.5, 0.1, 0]), np.zeros(6)
    pairs = [(pulse, pulse), (pulse, flat), (pulse, pulse + 0.5), (flat, flat)]
    curves = np.array([np.concatenate(pair) for pair in pairs])
    said = "up, peak at 2 h, back by 8 h"
    assert describe_clusters(result, replace(fit, curves=curves)) == [
        said,
        f"<i>mutant: {said}; <i>treated: little change",
        f"{said}; higher in <i>treated",
        "flat",
    ]


def test_times_read_naturally():
    labels = [time_label(3, unit) for unit in ("minute", "day", "hour (zeitgeber)", None)]
    assert labels == ["3 min", "3 days", "3 h", "time 3"]


def test_stages_go_by_their_names():
    simulation = realistic_experiment(2400, 2, times=(1, 2, 3), seed=1)
    experiment = replace(as_experiment(simulation), stages=("egg", "larva", "pupa"))
    result = run_analysis(experiment, Settings(clusters="2"))
    fit = replace(result.recommended, curves=np.array([[0, 1, 0], [0, 1, 1]]))
    said = ["up, peak at larva, back by pupa", "up by larva, stays up"]
    assert describe_clusters(result, fit) == said
    assert TimeAxis.of(result).layout(200)["ticktext"] == ["egg", "larva", "pupa"]
