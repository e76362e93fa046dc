import re

import pytest

from tests import docs
from tests.generated_pages import GENERATED

EXAMPLES = [(page, *example) for page in docs.PAGES for example in docs.examples(page)]


@pytest.mark.parametrize(
    ("page", "command", "shown"),
    EXAMPLES,
    ids=[f"{page.stem}: {command[:60]}" for page, command, _ in EXAMPLES],
)
def test_a_command_prints_what_the_page_shows(page, command, shown):
    printed = docs.run(command)
    assert docs.shows(shown, printed), f"Run `make docs`. It now prints:\n{printed}"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", docs.PAGES, ids=lambda page: page.stem)
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme, *pages = docs.PAGES
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme.read_text()] == []


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_page_is_not_stale(name):
    assert (docs.ROOT / "docs" / name).read_text() == GENERATED[name](), "Run `make docs`."
