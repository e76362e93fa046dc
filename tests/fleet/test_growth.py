import random

import pytest

from hmtop.fleet.growth import growth_of

LIMIT, TRIES = 1000, 200


def share_at_risk(shape, runs, noise):
    chance, flagged = random.Random(runs), 0
    for _ in range(TRIES):
        luck = chance.random()
        values = [shape(run, runs, luck) * chance.uniform(1 - noise, 1 + noise) for run in range(runs)]
        flagged += bool((growth := growth_of(values)) and growth.runs_until(LIMIT) <= growth.horizon)
    return flagged / TRIES


@pytest.mark.parametrize("runs", [4, 6, 12, 30])
@pytest.mark.parametrize(
    ("shape", "noise"),
    [
        (lambda run, runs, luck: 650, 0.3),
        (lambda run, runs, luck: 750 if run == int(luck * runs) else 300, 0.1),
        (lambda run, runs, luck: 650 if run > luck * (runs - 1) else 300, 0.08),
        (lambda run, runs, luck: min(200 + 1200 * run / runs, 600), 0.03),
    ],
    ids=["noise", "spike", "step", "plateau"],
)
def test_what_does_not_grow_is_not_at_risk(shape, noise, runs):
    assert share_at_risk(shape, runs, noise) <= 0.02


def test_the_rising_part_of_a_week_is_no_growth():
    assert share_at_risk(lambda run, runs, luck: 300 + 60 * ((run + int(7 * luck)) % 7), 20, 0.03) == 0


@pytest.mark.parametrize("runs", [5, 12, 30])
@pytest.mark.parametrize(
    "shape",
    [
        lambda run, runs, luck: 350 + 400 * run / (runs - 1),
        lambda run, runs, luck: 50 + 800 / 1.3 ** (runs - 1 - run),
        lambda run, runs, luck: 300 + 90 * max(run - runs + 6, 0),
    ],
    ids=["steadily", "compound", "of late"],
)
def test_what_grows_is(shape, runs):
    assert share_at_risk(shape, runs, 0.06) >= 0.97


def test_the_range_holds_the_run_that_dies():
    chance, held = random.Random(1), 0
    for _ in range(TRIES):
        values = [(300 + 30 * run) * chance.uniform(0.94, 1.06) for run in range(60)]
        growth, death = growth_of(values[:12]), next(at for at, value in enumerate(values) if value > LIMIT)
        held += growth.runs_until(LIMIT, 2) <= death - 11 <= growth.runs_until(LIMIT, -2)
    assert held >= 0.9 * TRIES


def test_a_spike_hides_no_trend_and_brings_the_earliest_death_nearer():
    steady = [300 + 20 * run for run in range(14)]
    plain, spiked = growth_of(steady), growth_of([*steady[:3], 700, *steady[4:]])
    assert spiked.runs_until(LIMIT) == pytest.approx(plain.runs_until(LIMIT), abs=1)
    assert spiked.runs_until(LIMIT, 2) < plain.runs_until(LIMIT, 2) / 2
