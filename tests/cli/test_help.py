import re

import click
import pytest
from click.testing import CliRunner

from hmtop.cli import COMMANDS, PATHS, hmtop

OPTIONS = {option.opts[0] for option in hmtop.params}


def help_of(*arguments):
    result = CliRunner().invoke(hmtop, arguments, prog_name="hmtop", terminal_width=78)
    assert result.exit_code == 0
    return result.output


def words_of(text):
    return set(re.findall(r"[\w-]+", text))


def test_the_first_help_fits_a_screen_with_the_prompt_after_it():
    lines = help_of("--help").splitlines()
    assert len(lines) < 24
    assert max(map(len, lines)) < 80


@pytest.mark.parametrize("flag", ["--help", "--help-all"])
def test_both_helps_name_spark_and_every_path_command_and_option(flag):
    text = help_of(flag)
    assert {"Spark", *COMMANDS, *OPTIONS} <= words_of(text)
    assert all(f"\n{path}:\n" in text for path in PATHS)


def test_the_full_help_describes_every_command_and_option():
    text = "".join(help_of("--help-all").split())
    for description in (*COMMANDS.values(), *(option.help for option in hmtop.params)):
        assert "".join(description.split()) in text


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_all_its_options_and_an_example(name):
    options, _, examples = help_of(name, "--help").partition("Example")
    parameters = hmtop.get_command(click.Context(hmtop), name).params
    assert {each.opts[0] for each in parameters if isinstance(each, click.Option)} <= words_of(options)
    assert f"hmtop {name}" in examples


@pytest.mark.parametrize("name", ["advise", "predict", "check", "ps", "record", "fit", "export"])
def test_the_options_for_mapreduce_come_last(name):
    assert re.findall(r"^(\w.*):$", help_of(name, "--help"), re.M)[-1] == "MapReduce"
