"""The line that says how a run is going, and the table of its results."""

from hmtop.text import printable, size
from hmtop.ui.rows import Row, fit, fit_row, inked, spread
from hmtop.ui.sort.contender import ContenderView, work_done
from hmtop.vmstream.bench.plans import is_ours, title_of
from hmtop.vmstream.bench.results import BenchRun, Contender, Figure, columns_of

_NAME_WIDTH = 21
_GAP = 2
_BAR_WIDTH = 10


def draw_status(contender: ContenderView, width: int) -> Row:
    name: Row = [(f" {printable(title_of(contender.entry.name))}", "bold"), ("  ", "")]
    if not contender.samples:
        return [*name, (_state(contender.run, contender.entry), "dim")]
    sample = contender.samples[-1]
    if contender.at_rest:
        seconds = contender.entry.results[-1].seconds
        rate: float | None = contender.in_units(contender.run.plan.size, seconds)
        progress: Row = [(f"{seconds:.2f} s", "")]
    else:
        rate = contender.rate(len(contender.samples) - 1)
        progress = [(f"{sample.elapsed:.2f} s ", "")]
        if sample.read is not None:
            done = min(_BAR_WIDTH, round(work_done(sample) * _BAR_WIDTH / contender.run.plan.size))
            progress += [("━" * done, "accent"), ("─" * (_BAR_WIDTH - done), "faint")]
    figures: Row = [] if rate is None else [(f"{rate:,.1f}", "good bold"), (f" {contender.unit}  ", "dim")]
    figures += [(f"{sample.page_faults + (sample.block_faults or 0):,}", "bold"), (" faults ", "dim")]
    slowed: Row = [] if contender.slowed is None else [(" slowed", "warn")]
    return spread([*name, *progress, *slowed], figures, width)


def draw_table(run: BenchRun, selected: Contender, width: int) -> list[Row]:
    """A heading, and a line for each contender."""
    columns = columns_of(run.plan)[1:]
    if _NAME_WIDTH + sum(_width(run, column) for column in columns) > width:
        columns = [column for column in columns if not column.optional]
    widths = [_width(run, column) for column in columns]
    plan = run.plan
    subject = fit(
        printable(f"  {size(plan.size)} {plan.distribution or plan.cache or plan.benchmark}"), _NAME_WIDTH
    )
    headings = "".join(column.heading.rjust(room) for column, room in zip(columns, widths, strict=True))
    spare = width - _NAME_WIDTH - len(headings) - 2 * _GAP
    if spare >= _BAR_WIDTH:
        headings += " " * _GAP + "FASTER →"
    rows = [inked(fit_row([(subject, "bold"), (headings, "dim")], width), "bar")]
    for entry in run.entries.values():
        name = f"{'>' if entry is selected else ' '} {printable(title_of(entry.name))}"
        row: Row = [(fit(name, _NAME_WIDTH), "accent" if is_ours(entry.name) else "")]
        if entry.results:
            cells = zip(columns, widths, strict=True)
            row += [(column.cell(run, entry).rjust(room), "") for column, room in cells]
            row[-1] = row[-1][0], "good" if entry.verified else "bad bold"
            row += _speed_bar(run, entry, spare)
        else:
            row.append((" " * _GAP + _state(run, entry), "dim"))
        rows.append(inked(fit_row(row, width), "selected") if entry is selected else row)
    return rows


def _speed_bar(run: BenchRun, entry: Contender, room: int) -> Row:
    if room < _BAR_WIDTH or not entry.median.seconds:
        return []
    share = min(other.median.seconds for other in run.finished) / entry.median.seconds
    return [
        (" " * _GAP + "━" * max(1, round(share * room)), "accent" if is_ours(entry.name) else "committed")
    ]


def _width(run: BenchRun, column: Figure) -> int:
    return _GAP + max(map(len, [column.heading, *(column.cell(run, entry) for entry in run.finished)]))


def _state(run: BenchRun, entry: Contender) -> str:
    if run.current is entry:
        return f"running for {entry.samples[-1].elapsed:.0f} s" if entry.samples else "making its input"
    if run.end:
        return printable(run.end.outcome) if entry.samples else "not run"
    return "waiting"
