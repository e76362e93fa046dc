"""The objects that make up each phase's figures."""

from collections.abc import Iterator

from hmtop.engines import registry
from hmtop.model.finding import Finding
from hmtop.model.prediction import PhasePrediction, TaskPrediction
from hmtop.text import printable, size
from hmtop.ui.page import Page
from hmtop.ui.rows import Row, fit, wrap

_FIGURE = 9
_WIDEST_NAME = 26


class Breakdown(Page):
    prediction: TaskPrediction | None = None
    unchanged: TaskPrediction | None = None
    """Without the what-if settings, when there are some."""
    phase: str | None = None
    findings: tuple[Finding, ...] = ()
    engine = registry.GENERIC

    def lines(self, width: int) -> list[Row]:
        if self.prediction is None:
            return []
        rows = [_line("PHASE", "RESIDENT", "PEAK", width, "dim")]
        for finding in self.findings:
            ink = "bad" if finding.severity == "error" else "warn"
            rows += wrap([(f"▲ {printable(finding.message)}", ink)], width - 1, 2)
        phases = {phase: [*self._phase(phase, each, width)] for phase, each in self.prediction.phases.items()}
        # Where they do not all fit, the task's own phase comes first.
        cramped = len(rows) + sum(map(len, phases.values())) > self.size.height
        for phase in sorted(phases, key=lambda phase: cramped and phase != self.phase):
            rows += phases[phase]
        if self.prediction.dataflow:
            rows += [[], [(self.engine.wording.dataflow, "dim")]]
            for name, value in self.prediction.dataflow.items():
                shown = self.engine.dataflow_text(name, value)
                rows.append(
                    [(fit(name, _name_width(width)), ""), (fit(shown, 2 * _FIGURE - 3, right=True), "")]
                )
        return rows

    def _phase(self, phase: str, figures: PhasePrediction, width: int) -> Iterator[Row]:
        name = registry.phase_label(phase) + (" (now)" if phase == self.phase else "")
        yield _line(name, size(figures.resident), size(figures.peak), width, "bold")
        before = self.unchanged.phases.get(phase) if self.unchanged else None
        if before and (before.resident, before.peak) != (figures.resident, figures.peak):
            yield _line(" was", size(before.resident), size(before.peak), width, "accent")
        for part, held in figures.objects.items():
            label = self.engine.wording.user_objects if part == "rObj" else part
            yield _line(
                f" {self.engine.short_name(label, len(label) >= _name_width(width))}",
                size(held),
                "",
                width,
                "",
            )
        for label, made in figures.temporary.items():
            yield _line(f" {label}", "", size(made), width, "dim")
        for label, usage in (("New", figures.new), ("Old", figures.old)):
            yield _line(f" of which {label}", size(usage.resident), size(usage.peak), width, "dim")


def _name_width(width: int) -> int:
    return max(min(width - 2 * _FIGURE + 2, _WIDEST_NAME), 1)


def _line(name: str, resident: str, peak: str, width: int, ink: str) -> Row:
    return [
        (
            fit(name, _name_width(width))
            + fit(resident, _FIGURE, right=True)
            + fit(peak, _FIGURE - 3, right=True),
            ink,
        )
    ]
