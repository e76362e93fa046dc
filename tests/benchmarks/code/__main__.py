"""python -m tests.benchmarks.code [JOB...]"""

import sys

from hmtop import paths
from hmtop.text import table
from tests.benchmarks.code.plan import JOBS
from tests.benchmarks.code.scoring import score

runs = paths.cache() / "spark" / "code-runs"
rows = [score(job, runs / job.name) for job in JOBS if job.name in sys.argv[1:] or not sys.argv[1:]]
print(table([name.upper() for name in rows[0]], [[str(value) for value in row.values()] for row in rows]))
totals = {name: sum(row[name] for row in rows) for name, value in rows[0].items() if isinstance(value, bool)}
print(", ".join(f"{name}: {total} of {len(rows)}" for name, total in totals.items()))
met = totals["named"] >= 0.9 * len(rows) and totals["cured"] >= 0.8 * len(rows) and not totals["twin blamed"]
sys.exit(0 if met and totals["as planned"] == len(rows) else 1)
