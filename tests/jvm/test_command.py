import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.engines import registry
from hmtop.engines.mapreduce.ids import attempt_in
from hmtop.jvm.command import parse_command

CHILD = "org.apache.hadoop.mapred.YarnChild"


def test_the_main_class_is_found_past_options_that_take_a_value():
    words = f"-cp {CHILD} --add-opens java.base/java.lang=ALL-UNNAMED -Xmx1g com.example.Main {CHILD}".split()
    command = parse_command(words)
    assert (command.main_class, registry.recognise(command)[1], attempt_in(command)) == (
        "com.example.Main",
        "other",
        "",
    )


def test_a_local_jobs_generic_options_are_told_from_the_jvms():
    command = parse_command(["-Da=1", "-jar", "/opt/job.jar", "-D", "b=2", "-Dc=3=4", "input"])
    assert (command.main_class, command.properties) == ("job.jar", {"a": "1"})
    assert command.job_properties == {"b": "2", "c": "3=4"}


@pytest.mark.parametrize(
    ("option", "path"),
    [
        ("-Xloggc:/logs/gc-%p.log", "/logs/gc-pid7.log"),
        ("-Xlog:gc*:file=/logs/gc-%p.log:time,uptime", "/logs/gc-7.log"),
        ("-Xlog:gc:gc.log", "gc.log"),
        ("-Xlog:gc*:stdout:uptime", None),
        ("-Xlog:gc", None),
        ("-Xlog:safepoint,gc*:file=/logs/gc.log:uptime", "/logs/gc.log"),
        ('-Xlog:all=info:file="/logs/a:b.log"', "/logs/a:b.log"),
        ("-Xlog:gc+age=trace:file=/logs/ages.log", None),
    ],
)
def test_gc_log_path(option, path):
    assert parse_command([option, "Main"]).gc_log(7) == path


@pytest.mark.parametrize("name", ["gc-7.log", "gc-pid7.log", "gc-pid7.log.3.current"])
def test_a_gc_log_is_known_by_any_releases_name_for_it(name):
    command = parse_command(["-Xloggc:/logs/gc-%p.log", "Main"])
    assert command.is_gc_log(f"/logs/{name}")
    assert not command.is_gc_log(f"/logs/old-{name}")


@given(st.lists(st.sampled_from(["-cp", "-jar", "-D", CHILD, "org.apache.hadoop.mapred.Child"]) | st.text()))
def test_any_command_line_is_read(words):
    command = parse_command(words)
    assert list(command.options) == words[: len(command.options)]
    assert all(
        isinstance(value, str)
        for value in (attempt_in(command), command.log_dir or "", *command.job_properties)
    )
