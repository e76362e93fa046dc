"""The language that a job is written in, for the examples that go with a cure in its code."""

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.rule import Rewrite

_PYTHON = r"py4j|pyspark|\.py\b|api\.python\."
_SQL = r"SparkSQLCLIDriver|thriftserver\.|kyuubi\.|spark-sql>|sparklyr"


def language_of(seen: Evidence) -> str:
    """`python`, `sql` or `jvm`. Most jobs that give no sign of theirs are PySpark's."""
    if told := next((stage.language for stage in seen.work.all_stages if stage.language), ""):
        return told
    if seen.code.python or seen.holds(_PYTHON):
        return "python"
    compiled = (seen.code.call_site or "").partition(":")[0].endswith((".scala", ".java"))
    return "sql" if seen.holds(_SQL) else "jvm" if compiled else "python"


def example_of(rewrite: Rewrite, seen: Evidence) -> tuple[str, ...]:
    examples = {"sql": rewrite.sql, "jvm": rewrite.jvm}
    return tuple((examples.get(language_of(seen)) or rewrite.python).splitlines())
