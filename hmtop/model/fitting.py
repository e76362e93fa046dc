"""Learning tObj and rObj from recorded tasks, by the regression that the paper's section 2.3 proposes."""

import glob
import re
from collections.abc import Sequence
from itertools import combinations, takewhile
from statistics import median

import numpy as np

from hmtop.model.observation import NOISE, Observation, Retention, retention
from hmtop.model.profile import FitQuality, Terms

SPREAD = 1.5
"""Tasks must differ by this factor before a regression across them means anything."""

NO_COUNTERS = "No counters were recorded, so nothing is scaled by the input. Add --history or --counters."
NO_COLLECTION = "No collection was seen while it ran, so this is only an upper bound. Record a larger input."
ONE_SIZE = "Fixed and growing objects cannot be told apart, and count as fixed. Add a run of another size."
UNCONFIRMED = "No full collection confirmed what it holds, so it may include garbage that was promoted."
ONE_RATIO = "Input and output records keep one ratio, so tObj cannot be split between them."


def name_pattern(names: Sequence[str]) -> str:
    """Numbers in a job's name are dates and IDs as a rule, so they become wildcards."""
    patterns = {re.sub(r"\d[\d:./-]*", "*", glob.escape(name)) or "*" for name in names}
    if len(patterns) == 1:
        return patterns.pop()
    shared = takewhile(
        lambda letters: len(set(letters)) == 1 and letters[0] != "[", zip(*patterns, strict=False)
    )
    return "".join(letters[0] for letters in shared).rstrip("*") + "*"


def fit_terms(observations: Sequence[Observation]) -> Terms:
    counted = [seen for seen in observations if seen.records]
    if not counted:
        kept, notes = _measured([retention(seen) for seen in observations])
        quality = FitQuality(len(observations), notes=(NO_COUNTERS, *notes))
        return Terms(_significant(max(each.held for each in kept)), fit=quality)
    kept = [retention(seen) for seen in counted]
    records = [seen.records or 0 for seen in counted]
    outputs = [seen.outputs or 0 for seen in counted]
    fixed, per_record, robj_error, robj_notes = _fit_robj(records, kept)
    if not robj_notes and max(each.held for each in kept) > NOISE + 4 * max(
        seen.at_least for seen in counted
    ):
        robj_notes = (UNCONFIRMED,)
    made = [
        max(seen.allocated - fixed - per_record * count, 0)
        for seen, count in zip(counted, records, strict=True)
    ]
    (tobj_fixed, per_input, per_output), tobj_error, tobj_notes = fit_tobj(records, outputs, made)
    sizes = [size / (seen.records or 1) for seen in counted if (size := seen.input_bytes)]
    return Terms(
        robj_fixed=fixed,
        robj_per_input_record=_rounded(per_record),
        tobj_fixed=round(tobj_fixed),
        tobj_per_input_record=_rounded(per_input),
        tobj_per_output_record=_rounded(per_output),
        input_records=max(records),
        bytes_per_input_record=_rounded(median(sizes)) if sizes else None,
        outputs_per_input=_rounded(sum(outputs) / sum(records)),
        fit=FitQuality(
            len(counted), tobj_error, robj_error if counted[1:] else None, (*robj_notes, *tobj_notes)
        ),
    )


def _measured(kept: list[Retention]) -> tuple[list[Retention], tuple[str, ...]]:
    measured = [each for each in kept if each.measured]
    return (measured, ()) if measured else (kept, (NO_COLLECTION,))


def _fit_robj(records: list[int], kept: list[Retention]) -> tuple[int, float, int, tuple[str, ...]]:
    """Fixed bytes, bytes a record, the largest miss, and notes."""
    usable, notes = _measured(kept)
    tasks = [
        (count, each)
        for count, each in zip(records, kept, strict=True)
        if each.measured == usable[0].measured
    ]
    counts, held = [count for count, _ in tasks], [each.held for _, each in tasks]
    told = [each.grown / count for count, each in tasks if each.grown is not None]
    if told and 2 * len(told) >= len(tasks) and (any(told) or not _varied(counts)):
        per_record = median(told)
    elif _varied(counts) and not notes:
        per_record = _regress([[1] * len(counts), counts], held)[1]
        per_record *= per_record * (max(counts) - min(counts)) > NOISE + 0.05 * max(held)
    else:
        per_record = 0.0
        notes = notes or ((ONE_SIZE,) if max(held) > NOISE else ())
    rest = [total - per_record * count for count, total in zip(counts, held, strict=True)]
    # A verdict's line rests on this, so it covers the task that held the most.
    fixed = _significant(max(rest) if not per_record else median(rest))
    return fixed, per_record, round(max(abs(each - fixed) for each in rest)), notes


def fit_tobj(
    records: Sequence[int], outputs: Sequence[int], made: Sequence[float]
) -> tuple[tuple[float, float, float], float | None, tuple[str, ...]]:
    """Bytes at the start, for each input record and for each output record; the largest miss; and notes."""
    ratios = [out / count for count, out in zip(records, outputs, strict=True)]
    separable, zeros = _varied(ratios) and max(ratios) > 0, [0] * len(records)
    has_start = _varied(records) and len(records) > 1 + separable
    columns = [[1] * len(records) if has_start else zeros, records, outputs if separable else zeros]
    start, per_input, per_output = _regress(columns, made)
    misses = [
        abs(start + per_input * count + per_output * out - total) / max(total, NOISE)
        for count, out, total in zip(records, outputs, made, strict=True)
    ]
    # With no more tasks than terms, the fit is exact and says nothing of its quality.
    error = round(max(misses), 3) if len(records) > 1 + has_start + separable else None
    return (start, per_input, per_output), error, () if separable or not any(outputs) else (ONE_RATIO,)


def _regress(columns: Sequence[Sequence[float]], values: Sequence[float]) -> list[float]:
    """Least squares with no negative term, by trying every subset of so few."""
    matrix, target = np.array(columns, dtype=float).T, np.array(values, dtype=float)
    scale = np.maximum(matrix.max(axis=0), 1)
    best, least = np.zeros(len(columns)), float(target @ target)
    for width in range(1, len(columns) + 1):
        for subset in map(list, combinations(range(len(columns)), width)):
            terms = np.zeros(len(columns))
            terms[subset] = np.linalg.lstsq((matrix / scale)[:, subset], target)[0] / scale[subset]
            error = float(np.sum((matrix @ terms - target) ** 2))
            if terms.min() >= 0 and error < least * (1 - 1e-9):
                best, least = terms, error
    return [float(term) for term in best]


def _varied(values: Sequence[float]) -> bool:
    return max(values) >= SPREAD * min(values)


def _significant(held: float) -> int:
    return round(held) if held > NOISE else 0


def _rounded(value: float) -> float:
    return float(f"{value:.5g}")
