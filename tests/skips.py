"""A plugin that ends the run by saying what was skipped, and why."""

from collections import Counter, defaultdict

import pytest

from hmtop.text import count


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter):
    yield
    files_by_reason = defaultdict(Counter)
    for report in terminalreporter.stats.get("skipped", ()):
        _, _, reason = report.longrepr
        files_by_reason[reason.removeprefix("Skipped: ")][report.nodeid.partition("::")[0]] += 1
    terminalreporter.section("skipped" if files_by_reason else "nothing was skipped")
    for reason, files in sorted(files_by_reason.items(), key=lambda item: -item[1].total()):
        terminalreporter.line(f"{count(files.total(), 'test')}: {reason}")
        for file, tests in sorted(files.items()):
            terminalreporter.line(f"    {file} ({tests})")
