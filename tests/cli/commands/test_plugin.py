import subprocess
import sys
import zipfile

import pytest

from hmtop.sources.plugin_jar import CLASS, plugin_jar
from tests.engines.spark.material import run


@pytest.fixture(autouse=True)
def own_defaults(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))


def words(*arguments):
    return run("plugin", *arguments).stdout.split()


@pytest.mark.jvm
def test_the_jar_holds_only_the_plugin_and_runs_on_java_8():
    assert words() == ["--jars", str(plugin_jar()), "--conf", f"spark.plugins={CLASS}"]
    with zipfile.ZipFile(plugin_jar()) as jar:
        assert {name.rpartition("/")[0] for name in jar.namelist()} == {"hmtop/plugin", "hmtop_probe"}
        assert {jar.read(name)[7] for name in jar.namelist() if name.endswith(".class")} == {52}
        assert f"{CLASS.replace('.', '/')}.class" in jar.namelist()


@pytest.mark.jvm
def test_a_copy_is_named_so_that_the_shell_does_not_split_it(tmp_path):
    copy = tmp_path / "my jars, old" / "hmtop.jar"
    copy.parent.mkdir()
    assert words("-o", copy)[1:3] == [copy.as_uri(), "--conf"]
    assert copy.read_bytes() == plugin_jar().read_bytes()
    assert words("-o", tmp_path)[1] == str(tmp_path / "hmtop-plugin.jar")


@pytest.mark.jvm
def test_the_job_s_own_jars_and_plugins_are_kept(tmp_path):
    (tmp_path / "spark-defaults.conf").write_text(f"spark.jars s3://b/a.jar\nspark.plugins x.Gpu, {CLASS}\n")
    assert words()[1::2] == [f"s3://b/a.jar,{plugin_jar()}", f"spark.plugins=x.Gpu,{CLASS}"]
    given = words("--jars", "b.jar, c d.jar", "--jars", "e.jar", "--plugins", "y.Own")
    assert given[1::2] == [f"b.jar,c%20d.jar,e.jar,{plugin_jar()}", f"spark.plugins=y.Own,{CLASS}"]


@pytest.mark.parametrize(("target", "said"), [("no/such/x.jar", "No such file"), ("s3://b/x.jar", "upload")])
@pytest.mark.jvm
def test_a_copy_that_cannot_be_made_prints_no_flags(target, said):
    result = run("plugin", "-o", target)
    assert (result.exit_code, result.stdout) == (2, "") and said in result.stderr


def test_with_neither_the_jar_nor_a_jdk_it_says_what_to_install(tmp_path):
    bare = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-m", "hmtop", "plugin"], env=bare, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no javac" in done.stderr and "Install a JDK" in done.stderr
