import ast
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import hmtop as package
from hmtop.cli import hmtop
from hmtop.diagnosis import catalogue, glossary
from tests.generated_pages import causes

CODE_ARGUMENT = {"Risk": 0, "Diagnosis": 0, "Finding": 0, "_diagnosis": 1}


def explain(*args):
    return CliRunner().invoke(hmtop, ["explain", *args], catch_exceptions=False)


def codes_in_the_source():
    for path in Path(package.__path__[0]).rglob("*.py"):
        text = path.read_text()
        if not any(f"{name}(" in text for name in CODE_ARGUMENT):
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and node.args and getattr(node.func, "id", None) in CODE_ARGUMENT:
                code = node.args[min(CODE_ARGUMENT[node.func.id], len(node.args) - 1)]
                if isinstance(code, ast.Constant):
                    yield code.value
                elif isinstance(code, ast.JoinedStr):  # Tez's, of a task or its master
                    yield from (prefix + code.values[-1].value for prefix in ("", "master-"))


def test_it_has_every_name_that_can_stand_as_a_cause():
    renamed = {"bad-value", "sort-buffer-refused"}  # MapReduce's names for invalid-value
    rules = {rule.name for rule in catalogue.rules()}
    assert set(glossary.entries()) == {*codes_in_the_source(), *renamed, *rules}


def test_each_entry_is_whole_and_the_command_prints_what_the_manual_says():
    page = causes()
    for name in glossary.entries():
        entry = json.loads(explain("--cause", name, "--json").stdout)
        printed = "".join(explain("--cause", name).stdout.split())
        assert f"`{name}`" in page
        for text in (entry["meaning"], entry["evidence"], entry["cures"]):
            assert text, f"The docstring of {name} needs a meaning, `Evidence:` and `Cures:`."
            assert text in page
            assert "".join(text.split()) in printed


def test_a_name_may_be_typed_loosely():
    assert explain("--cause", "Python workers").stdout.startswith("python-workers (spark)\n")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("hotkey", "hot-key"), ("leak", "accumulation"), ("", "cache"), ("\x1b[2Jzz", "cache")],
)
def test_an_unknown_name_gets_known_ones(typed, offered):
    result = explain("--cause", typed)
    assert result.exit_code == 2
    assert offered in result.stderr
    assert "\x1b" not in result.stderr


def test_a_cause_and_a_location_are_not_taken_together():
    assert explain("--cause", "cache", __file__).exit_code == 2
