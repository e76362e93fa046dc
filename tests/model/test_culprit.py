from msgspec.structs import replace

from hmtop.events.holders import Holder, HolderSurvey
from hmtop.model.culprit import name_holder, with_holder
from hmtop.model.views import Diagnosis
from hmtop.text import MIB

BUFFER = Holder(
    "org.engine.Sorter.buffer", "field", 0.5, retained=100 * MIB, role="the sort buffer", part="sort"
)
KEPT = Holder(
    *("com.example.Sessions$Clicks.kept", "field", 0.43, (), 87 * MIB, 1),
    *("java.util.ArrayList", "java.lang.String[]", 650_000),
    part="user",
    allocated_at="com.example.Sessions$Clicks.map(Sessions.java:21)",
)


def test_the_sentence_passes_over_the_frameworks_buffers():
    assert name_holder(HolderSurvey(0, "", (BUFFER, KEPT), 200 * MIB), 93 * MIB) == (
        "87M (94% of what the model does not explain) is held by Sessions$Clicks.kept, "
        "an ArrayList of 650,000 String[], allocated at Sessions$Clicks.map(Sessions.java:21)."
    )


def test_nobody_is_blamed_for_a_little_or_on_two_samples():
    assert not name_holder(HolderSurvey(0, "", (BUFFER, replace(KEPT, share=0.01)), 200 * MIB))
    assert not name_holder(HolderSurvey(0, "", (replace(KEPT, share=1, retained=None),), samples=2))


def test_a_diagnosis_keeps_the_last_holder_found_unless_the_fault_is_outside_the_heap():
    surveys = HolderSurvey(0, "", (KEPT,), 200 * MIB), HolderSurvey(1, "", samples=0)
    assert "Clicks.kept" in with_holder(Diagnosis("accumulation", "It grows."), surveys).summary
    assert with_holder(Diagnosis("off-heap", "It grows."), surveys).summary == "It grows."
