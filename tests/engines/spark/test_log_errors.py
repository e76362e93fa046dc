"""Whose error a Spark log tells of."""

import pytest

from hmtop.engines import registry
from hmtop.engines.spark.log_lines import SparkLogReader
from hmtop.formats.tasklog.parser import TaskLogParser

ERROR = "java.lang.OutOfMemoryError: Java heap space\n\tat com.shop.Cart.add(Cart.java:9)"
PYTHON = "py4j.protocol.Py4JJavaError: An error occurred while calling o9.save."


def entry(level, logger, message):
    return f"26/12/31 11:51:47 {level} {logger}: {message}"


def aborted(where):
    lost = f"Lost task 0.0 in stage 2.0 {where}: {ERROR}"
    return f"org.apache.spark.SparkException: Job aborted due to stage failure: {lost}\nDriver stacktrace:"


def errors(*lines):
    parser = TaskLogParser("", [SparkLogReader("")], registry.RELAYS, 0, registry.guard_in)
    facts = [fact for line in "\n".join(lines).splitlines() for fact in parser.feed(line)]
    return [fact.text for fact in (*facts, *parser.flush()) if fact.code == "out_of_memory"]


@pytest.mark.parametrize(
    "where", ["(TID 45) (node7 executor 3)", "(TID 45, node7, executor 3)", "(TID 45, n7)"]
)
@pytest.mark.parametrize(
    "head",
    [
        entry("ERROR", "Instrumentation", ""),
        entry("ERROR", "FileFormatWriter", "Aborting job.\n"),
        entry("INFO", "BlockManager", f"stopped\n{PYTHON}\n: "),
        entry("INFO", "BlockManager", 'stopped\nException in thread "main" '),
    ],
)
def test_an_executors_error_in_the_drivers_traceback_is_not_the_drivers(head, where):
    assert errors(head + aborted(where), f"Caused by: {ERROR}") == []


def test_nor_is_it_when_another_entry_cuts_the_traceback():
    lost = entry("WARN", "TaskSetManager", f"Lost task 0.0 in stage 2.0 (TID 4) (node7 executor 3): {ERROR}")
    assert errors(lost, entry("INFO", "BlockManager", "stopped"), f"Caused by: {ERROR}") == []


@pytest.mark.parametrize("where", ["(TID 45) (mac executor driver)", "(TID 45, localhost, executor driver)"])
def test_in_local_mode_it_is_the_drivers(where):
    assert errors(entry("ERROR", "Utils", "Aborting\n") + aborted(where), f"Caused by: {ERROR}")


def test_the_drivers_own_error_is_read_from_its_python_traceback():
    assert errors(entry("INFO", "DAGScheduler", "Job 1 finished"), PYTHON, f": {ERROR}") == [
        "Java heap space"
    ]


@pytest.mark.parametrize(
    ("thrown", "lacked"),
    [
        ("org.apache.spark.memory.SparkOutOfMemoryError: Unable to acquire 262144 bytes of memory, got 0", 1),
        ("java.lang.NumberFormatException: For input string: x", 0),
        (ERROR, 1),
    ],
)
def test_a_task_that_lacked_memory_is_told_once(thrown, lacked):
    failed = entry("ERROR", "Executor", "Exception in task 2.0 in stage 1.0 (TID 5)")
    assert len(errors(failed, thrown, "\tat a.B.c(B.java:1)")) == lacked
