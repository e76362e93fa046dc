"""A task's ledger, fed with lines of a log."""

from hmtop.engines.mapreduce.bookkeeping import AttemptLedger
from hmtop.engines.mapreduce.formulas.one_task import predict_task
from hmtop.events.jvm import Attempt, Geometry, Jvm
from hmtop.model.assumptions import Assumptions
from hmtop.text import GIB, MIB
from tests.engines.mapreduce.tasks import syslog_parser

LOGGED_AT = 1767225600


class Running:
    def __init__(self, kind, settings, *lines, xmx=GIB, hadoop="3"):
        jvm = Jvm(0, "j", "host", 1, 0, java="17", hadoop=hadoop, heap=Geometry("g1", xmx))
        attempt = Attempt(0, "j", "", kind, settings=settings)
        self.ledger, self.parser = AttemptLedger(jvm, attempt, True), syslog_parser("j", 0)
        self.ledger.enter(attempt)
        self.log("MapTask: soft limit at 83886080" if kind == "map" else "ReduceTask: Using Shuffle", *lines)

    def log(self, *lines):
        for line in lines:
            for fact in self.parser.feed(f"2026-01-01 00:00:00,000 INFO [main] org.apache.{line}"):
                self.ledger.enter(fact)

    def collect(self, *left):
        for mib in left:
            self.ledger.collected(mib * MIB)

    @property
    def prediction(self):
        return predict_task(self.ledger.inputs(), Assumptions())

    def allowed(self, name):
        return self.prediction.phases["map_spill" if self.ledger.kind == "map" else "reduce"].objects.get(
            name, 0
        )
