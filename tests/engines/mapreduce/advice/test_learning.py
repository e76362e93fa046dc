import pytest

from hmtop.engines.mapreduce.advice.learning import fit_profile
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.model import fitting
from hmtop.model.observation import Leftover, Observation, retention
from hmtop.model.profile import Terms
from hmtop.text import MIB


def observed(records, *, loaded=0, kept=0, garbage=2000, eden=40 * MIB, outputs=None, kind="map", name="job"):
    """A task that loads `loaded` bytes, and then keeps `kept` bytes of each record."""
    allocated = loaded + records * (kept + garbage)
    readings = tuple(
        Leftover(at, min(at, loaded) + max(at - loaded, 0) * kept // (kept + garbage))
        for at in range(eden, allocated, eden)
    )
    return Observation(
        "attempt", AttemptInputs(kind, name), allocated, readings, records=records, outputs=outputs or records
    )


def test_a_dictionary_is_fixed_even_from_one_run():
    profile = fit_profile([observed(100_000, loaded=100 * MIB)])
    assert profile.terms("setup").robj_fixed == 100 * MIB
    assert profile.terms("map").robj_per_input_record == 0
    assert profile.terms("map").tobj_per_input_record == pytest.approx(2000)


def test_a_leak_on_top_of_a_dictionary_is_told_apart_in_one_run():
    terms = fitting.fit_terms([observed(300_000, loaded=100 * MIB, kept=200)])
    assert (terms.robj_fixed, terms.robj_per_input_record) == pytest.approx((100 * MIB, 200), rel=0.01)


def test_code_that_keeps_all_it_allocates_needs_two_sizes():
    small, large = (observed(records, kept=1000, garbage=0, kind="reduce") for records in (100_000, 200_000))
    alone = fitting.fit_terms([small])
    assert fitting.ONE_SIZE in alone.fit.notes
    assert (alone.robj_fixed, alone.robj_per_input_record) == (10**8, 0)
    both = fitting.fit_terms([small, large])
    assert (both.robj_fixed, both.robj_per_input_record) == (0, pytest.approx(1000))


def test_garbage_that_a_full_collection_frees_is_not_retention():
    climbing = [
        Leftover(step * 100 * MIB, step % 4 * 30 * MIB + MIB, full=step % 4 == 0) for step in range(1, 11)
    ]
    seen = Observation("attempt", AttemptInputs("map"), 1050 * MIB, tuple(climbing))
    assert (retention(seen).held, retention(seen).grown) == (MIB, 0)


def test_it_says_when_there_were_no_collections_or_no_counters():
    assert fitting.NO_COLLECTION in fitting.fit_terms([observed(10_000)]).fit.notes
    uncounted = Observation(
        "attempt", AttemptInputs("map"), 200 * MIB, observed(50_000, loaded=50 * MIB).readings
    )
    terms = fitting.fit_terms([uncounted])
    assert (terms.robj_fixed, terms.tobj_per_input_record, terms.fit.notes) == (
        50 * MIB,
        None,
        (fitting.NO_COUNTERS,),
    )


MAP_ENCODE = (503_371_200, 503_371_200, 335_580_800, 310_333_240, 264_945_096)
MAP_DECODE = (134_309_656, 133_835_536)
REDUCE_ENCODE = (164_352_288, 164_352_288, 109_568_192, 82_559_704, 82_187_840, 82_176_144)


def test_the_tobj_ratios_of_table_2_1():
    """The table's mapper, and one whose words are all filtered out, which only decodes."""
    made = [sum(MAP_ENCODE + MAP_DECODE), sum(MAP_DECODE)]
    (_, per_input, per_output), error, notes = fitting.fit_tobj([3_964, 3_964], [10_486_900, 0], made)
    assert (per_input, per_output) == pytest.approx(
        (67_645.1, 48 + 48 + 32 + 29.59 + 25.26), rel=1e-4, abs=1e-6
    )
    assert (error, notes) == (None, ())
    assert Terms(tobj_per_input_record=per_input, tobj_per_output_record=per_output).tobj(
        3_964, 10_486_900
    ) == pytest.approx(made[0])


def test_the_tobj_ratio_of_table_2_2_cannot_be_split_from_one_reducer():
    (_, per_input, per_output), _, notes = fitting.fit_tobj([4_325_892], [3_424_006], [sum(REDUCE_ENCODE)])
    assert per_input * 4_325_892 / 3_424_006 == pytest.approx(48 + 48 + 32 + 24.11 + 24 + 24, rel=1e-4)
    assert (per_output, notes) == (0, (fitting.ONE_RATIO,))


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        (["etl 2024-01-31"], "etl *"),
        (["join-small", "join-large"], "join-*"),
        (["a[x]*"], "a[[]x][*]"),
        ([""], "*"),
    ],
)
def test_name_patterns(names, pattern):
    assert fitting.name_pattern(names) == pattern
