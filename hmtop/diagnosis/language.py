"""The language that a job is written in, for the examples that go with a cure in its code."""

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.log_text import LogText
from hmtop.diagnosis.rule import Rewrite

_SIGNS = {
    "python": r"py4j|pyspark|\.py\b|api\.python\.|deploy\.PythonRunner",
    "sql": r"SQLCLIDriver|thriftserver\.|kyuubi\.|spark-sql>|sparklyr|\w\.R(?!\S)",
    "jvm": r"--class \S",
}


def language_in(text: LogText) -> str:
    """`python`, `sql`, `jvm` or nothing, by a driver's command or log. R's users get examples in SQL."""
    return next((language for language, sign in _SIGNS.items() if text.holds(sign)), "")


def language_of(seen: Evidence) -> str:
    """Most jobs that give no sign of theirs are PySpark's."""
    if told := next((stage.language for stage in seen.work.all_stages if stage.language), ""):
        return told
    file = (seen.code.call_site or "").partition(":")[0]
    if seen.code.python or file.endswith(".py"):
        return "python"
    return language_in(seen.settings.text) or ("jvm" if file.endswith((".scala", ".java")) else "python")


def example_of(rewrite: Rewrite, seen: Evidence) -> tuple[str, ...]:
    examples = {"sql": rewrite.sql, "jvm": rewrite.jvm}
    return tuple((examples.get(language_of(seen)) or rewrite.python).splitlines())
