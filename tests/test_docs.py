import re
import subprocess

import pytest

from tests import docs
from tests.generated_pages import GENERATED

MOST_WORDS = 20_000
EXAMPLES = [(page, *example) for page in docs.PAGES for example in docs.examples(page)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "command", "shown"),
    EXAMPLES,
    ids=[f"{page.stem}: {command[:60]}" for page, command, _ in EXAMPLES],
)
def test_a_command_prints_what_the_page_shows(page, command, shown):
    printed = docs.run(command)
    assert docs.shows(shown, printed), f"Run `make docs`. It now prints:\n{printed}"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^```.*?^```", "", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", docs.PAGES, ids=lambda page: page.stem)
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme, *pages = docs.PAGES
    assert [page.name for page in pages if f"({page.relative_to(docs.ROOT)})" not in readme.read_text()] == []


def test_each_page_that_the_code_names_exists():
    command = ["grep", "-rIoh", r"\bdocs/[a-z-]*\.md", "hmtop", "adapters", "deploy", "tests", "Makefile"]
    named = subprocess.check_output(command, cwd=docs.ROOT, text=True)
    assert [name for name in set(named.split()) if not (docs.ROOT / name).exists()] == []


def test_each_screenshot_is_shown():
    manual = "".join(page.read_text() for page in docs.PAGES)
    assert [
        each.name for each in (docs.ROOT / "screenshots").iterdir() if f"/{each.name})" not in manual
    ] == []


def test_the_manual_is_short_enough_to_finish():
    assert sum(len(page.read_text().split()) for page in docs.PAGES) <= MOST_WORDS


def test_the_code_that_contributors_are_shown_is_in_the_file_that_is_named():
    page = docs.ROOT / "docs/contributing.md"
    quoted = re.findall(r"(?s)\]\(([^)]*\.py)\)[^`]*```python\n(.*?)```", page.read_text())
    assert len(quoted) == 2
    for path, code in quoted:
        assert code in (page.parent / path).read_text(), path


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_page_is_not_stale(name):
    assert (docs.ROOT / "docs" / name).read_text() == GENERATED[name](), "Run `make docs`."
