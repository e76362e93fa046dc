"""hmtop as users get it: built, installed into an empty environment, and run outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hmtop import __version__
from tests import commands

CHECKOUT = Path(__file__).parents[1]
NO_COMPILER = {"CC": "false", "CXX": "false"}
SOURCES = {"wheel": "3.13", "sdist": "3.11", "git": "3.11"}
"""What is installed, and for which Python."""

pytestmark = [pytest.mark.jvm, pytest.mark.timeout(900)]


def run(*command, expect=0, env=None, **options):
    done = subprocess.run(
        list(map(str, command)), env=os.environ | (env or {}), capture_output=True, text=True, **options
    )
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def find_python(version):
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    candidates = [
        sys.executable,
        *pyenv.glob(f"versions/{version}.*/bin/python"),
        shutil.which(f"python{version}"),
    ]
    for python in filter(None, candidates):
        answer = subprocess.run([python, "--version"], capture_output=True, text=True).stdout
        if answer.startswith(f"Python {version}."):
            return python
    return None


def pip_install(environment, *arguments, env=None):
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    run(*pip, "install", "--quiet", "--no-compile", *arguments, env=env, cwd=environment)


def install(environment, python, source, env=None):
    run(python, "-m", "venv", "--without-pip", environment)
    pip_install(environment, source, env=env)
    return environment


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """An sdist and a wheel, both straight from the checkout, with whatever was built in it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--sdist", "--wheel", "--outdir", folder, CHECKOUT)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


@pytest.fixture(scope="module")
def environments(dist, tmp_path_factory):
    """They are installed side by side, since most of that is waiting for downloads."""
    sources = dist | ({"git": f"git+{CHECKOUT.as_uri()}"} if (CHECKOUT / ".git").exists() else {})
    with ThreadPoolExecutor() as pool:
        return {
            name: pool.submit(
                install,
                tmp_path_factory.mktemp(name),
                find_python(SOURCES[name]) or sys.executable,
                source,
                NO_COMPILER if name == "wheel" else None,
            )
            for name, source in sources.items()
        }


@pytest.fixture
def enter(environments, tmp_path, monkeypatch):
    """Leaves nothing but one environment on PATH, so there is no Java and no compiler."""

    def enter(name):
        if name not in environments:
            pytest.skip("this is not a git checkout: run them in a clone")
        environment = environments[name].result()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("PATH", str(environment / "bin"))
        for variable in ("JAVA_HOME", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setattr(commands, "HMTOP", ["hmtop"])
        return environment

    return enter


def with_system_tools(monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], os.defpath]))


def see_on_screen(pattern, *arguments):
    with commands.on_terminal(*arguments) as terminal:
        terminal.expect(pattern)
        assert terminal.quit() == 0


@pytest.mark.parametrize("source", SOURCES)
def test_the_commands_work_without_java(source, jvms, enter):
    watched = jvms.start()
    environment = enter(source)
    assert run("hmtop", "--version").stdout == f"hmtop, version {__version__}\n"
    assert Path(run("python", "-c", "import hmtop; print(hmtop.__file__)").stdout).is_relative_to(environment)

    (task,) = json.loads(run("hmtop", "ps", "--pid", watched.pid, "--json").stdout)["tasks"]
    assert task["pid"] == watched.pid and task["rss"] > 0

    predicted = json.loads(run("hmtop", "predict", "-D", "mapreduce.task.io.sort.mb=200", "--json").stdout)
    assert predicted["map"]["phases"]["map_spill"]["resident"] > 200 * 2**20

    assert "numpy" in run("hmtop", "bench", "sort", "--size", "24m", "--peer", "numpy").stdout

    for engine in ("spark", "mapreduce"):
        assert Path(run("hmtop", "plugin", "--engine", engine).stdout.split()[1]).is_relative_to(environment)

    (recording,) = environment.glob("lib/*/site-packages/hmtop/demo/recording.jsonl.gz")
    see_on_screen("VERDICT", "replay", recording)
    see_on_screen(r"(?s)needs a JDK and Maven, so this plays a recording.*wordcount", "demo")


@pytest.mark.parametrize("source", ["wheel", "sdist"])
def test_python_3_11_and_3_13(source, enter):
    if not find_python(SOURCES[source]):
        pytest.skip(f"there is no Python {SOURCES[source]}: install it with pyenv, or put it on PATH")
    enter(source)
    assert run("python", "--version").stdout.startswith(f"Python {SOURCES[source]}.")
    program = (
        "import hmtop, importlib, pkgutil\n"
        "for module in pkgutil.walk_packages(hmtop.__path__, 'hmtop.'):\n"
        "    if not module.name.endswith('__main__'): print(importlib.import_module(module.name).__name__)"
    )
    assert {"hmtop.ui.app", "hmtop.cli.commands.sort"} <= set(run("python", "-c", program).stdout.split())


def test_the_demo_replays_when_asked(enter):
    enter("wheel")
    see_on_screen("wordcount", "demo", "--replay")


def test_completion_in_bash(enter, monkeypatch):
    enter("wheel")
    with_system_tools(monkeypatch)
    script = """
        eval "$(_HMTOP_COMPLETE=bash_source hmtop)"
        try() {
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
            _hmtop_completion hmtop
            echo "${COMPREPLY[*]}"
        }
        try hmtop re; try hmtop bench s; try hmtop sort --th
    """
    done = run("bash", "-c", script)
    assert done.stdout.splitlines() == ["record replay", "sort stream", "--threads"]


def test_the_wheel_holds_the_adapters_and_no_litter(dist):
    assert "-py3-none-linux_" in dist["wheel"].name
    names = zipfile.ZipFile(dist["wheel"]).namelist()
    shipped = {name.removeprefix("hmtop/_adapters/") for name in names if name.startswith("hmtop/_adapters/")}
    adapters = CHECKOUT / "adapters"
    java = [
        file
        for name in ("hadoop", "spark", "jmx", "plugin/src")
        for file in (adapters / name).rglob("*.java")
    ]
    assert shipped >= {
        "hadoop/pom.xml",
        "spark/pom.xml",
        "plugin/hmtop-plugin.jar",
        "sorter/hmtop-sorter.jar",
        "hprof/lib/libhprof.so",
        "vmstream/lib/libvmstream.so",
        *(str(each.relative_to(adapters)) for each in java),
    }
    kinds = {Path(name).suffix or Path(name).name for name in shipped}
    assert kinds == {".xml", ".java", ".c", ".h", ".so", ".jar", ".py", ".txt", "Makefile"}
    assert not [name for name in names if re.search(r"/(build|target|__pycache__)/|^tests/", name)]


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the vector kernels need x86-64: run them there")
def test_only_the_kernels_that_are_chosen_at_run_time_use_avx(dist, tmp_path):
    zipfile.ZipFile(dist["wheel"]).extractall(tmp_path)
    users = set()
    for library in tmp_path.rglob("*.so"):
        listing = run("objdump", "--disassemble", "--no-show-raw-insn", library).stdout
        functions = re.findall(r"^\w+ <([\w@]+)[^>]*>:\n((?:.+\n)+)", listing, re.MULTILINE)
        users |= {name for name, code in functions if re.search(r":\t(v|mulx|shlx|shrx)", code)}
    assert users == {
        "sort_columns",
        "find_digits",
        "rises",
        "to_ranks",
        "to_keys",
        "count_equal",
        "fill_lines",
    }


def test_without_a_compiler_the_rest_works_and_the_sort_says_what_it_needs(dist, enter, monkeypatch):
    """This replaces what the other tests use, so it comes last."""
    environment = enter("sdist")
    with_system_tools(monkeypatch)
    pip_install(
        environment, "--force-reinstall", "--no-deps", "--no-cache-dir", dist["sdist"], env=NO_COMPILER
    )
    enter("sdist")
    assert "map" in json.loads(run("hmtop", "predict", "--json").stdout)
    for command in (["sort", "in", "out"], ["bench", "sort", "--size", "1m"]):
        assert "Install make and a C compiler" in run("hmtop", *command, expect=2).stderr
