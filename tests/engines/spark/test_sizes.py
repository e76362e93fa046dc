import pytest

from hmtop.text import GIB, MIB
from tests.engines.spark.material import answer, run

PYTHON_PODS = ["master=k8s://x", "executor.memory=4g", "executor.pyspark.memory=500m"]


def predict(*settings, flags=()):
    return answer("predict", "--engine", "spark", *(f"-Dspark.{each}" for each in settings), *flags)


def codes(*settings):
    return [finding["code"] for finding in predict(*settings)["findings"]]


def test_the_defaults():
    found = predict()
    executor = found["executor"]
    assert (executor["xmx"], executor["max_heap"], executor["container"]) == (GIB, GIB, 1408 * MIB)
    assert (executor["unified"], executor["storage"]) == (455501414, 227750707)
    assert (found["driver"]["xmx"], found["findings"]) == (GIB, [])


@pytest.mark.parametrize(
    ("memory", "options", "java", "unified"),
    [("768m", "", 17, 294440140), ("1g", "-XX:+UseSerialGC", 17, 434031820), ("1g", "", 8, 384093388)],
)
def test_unified_memory_is_what_real_executors_reported(memory, options, java, unified):
    found = predict(
        f"executor.memory={memory}", f"executor.extraJavaOptions={options}", flags=("--java", java)
    )
    assert found["executor"]["unified"] == unified


@pytest.mark.parametrize(
    ("settings", "mib"),
    [
        (["executor.memory=8G"], 8192 + 819),
        (["executor.memory=8g", "executor.memoryOverheadFactor=0.25"], 8192 + 2048),
        (["executor.memoryOverhead=2048", "yarn.executor.memoryOverhead=600"], 1024 + 2048),
        (["yarn.executor.memoryOverhead=600"], 1024 + 600),
        (["executor.minMemoryOverhead=1g"], 2048),
        (["memory.offHeap.size=2g"], 1408),
        (["memory.offHeap.size=2147483648", "memory.offHeap.enabled=TRUE"], 1408 + 2048),
        (["executor.pyspark.memory=500m"], 1908),
        (["executor.pyspark.memory=500m", "yarn.isPython=false"], 1408),
        (["master=k8s://x", "executor.memory=4g", "kubernetes.memoryOverheadFactor=0.4"], 4096 + 1638),
        (["master=yarn", "executor.memory=32g", "yarn.executor.memoryOverheadFactor=0.1875"], 32768 + 6144),
        ([*PYTHON_PODS, "submit.deployMode=cluster"], 4096 + 1638 + 500),
        ([*PYTHON_PODS, "submit.deployMode=client"], 4096 + 409),
        (["master=spark://x", "executor.memoryOverhead=1g"], 1024),
        (["version=3.5.6", "executor.minMemoryOverhead=1g"], 1408),
    ],
)
def test_the_container(settings, mib):
    assert predict(*settings)["executor"]["container"] == mib * MIB


def test_a_task_s_share_and_yarn_s_rounding():
    executor = predict("master=yarn", "executor.memory=4g", "executor.cores=8", "task.cpus=2")["executor"]
    assert (executor["slots"], executor["task_max"]) == (4, executor["unified"] // 4)
    assert (executor["task_min"], executor["granted"]) == (executor["unified"] // 8, 5 * GIB)


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        (["executor.memory=400m"], "heap-too-small"),
        (["executor.memory=460m", "executor.extraJavaOptions=-XX:+UseParallelGC"], "heap-too-small"),
        (["executor.memory=2048"], "invalid-value"),
        (["driver.memory=4096"], "invalid-value"),
        (["driver.memory=4gb"], "invalid-value"),
        (["memory.fraction=1.5"], "invalid-value"),
        (["executor.extraJavaOptions=-Xmx2g"], "xmx-in-options"),
        (["memory.offHeap.enabled=true"], "off-heap-unsized"),
        (["executor.cores=8"], "too-many-cores"),
        (["driver.maxResultSize=0"], "results-unbounded"),
        (["sql.autoBroadcastJoinThreshold=512m"], "broadcast-too-large"),
        (["executor.memoryoverhead=1g"], "unknown-key"),
        (["storage.memoryFraction=0.4"], "no-effect"),
    ],
)
def test_findings(settings, code):
    assert codes(*settings) == [code]


def test_settings_of_no_concern_raise_nothing():
    assert codes("driver.memory=4gb", "submit.deployMode=cluster", "sql.shuffle.partitions=auto") == []
    assert (
        codes("driver.cores=2", "sql.autoBroadcastJoinThreshold=-1", "executor.instances=9", "ui.port=1")
        == []
    )


def test_a_size_that_spark_refuses_is_bad_input():
    result = run("predict", "--engine", "spark", "-Dspark.executor.memory=1.5g")
    assert result.exit_code == 2 and "1536m" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "# tuned\n\nspark.executor.memory     4g  \nspark.executor.memoryOverhead\t1g",
        "\ufeffspark.executor.memory=4g\r\nspark.executor.memoryOverhead : \\\r\n   1G\r\n",
        "spark.executor.memory 2g\n  --conf 'spark.executor.memory=4g' \\\n  --conf"
        " spark.executor.memoryOverhead=1g\n",
    ],
)
def test_a_defaults_file(tmp_path, text):
    (conf := tmp_path / "spark-defaults.conf").write_bytes(text.encode())
    assert predict(flags=("--conf", conf))["executor"]["container"] == 5 * GIB
    assert predict("executor.memory=1g", flags=("--conf", conf))["executor"]["container"] == 2 * GIB


def test_secrets_reach_no_output(tmp_path):
    (conf := tmp_path / "spark-defaults.conf").write_text(
        "spark.master k8s://https://me:hunter2@api\nspark.hadoop.fs.s3a.secret.key hunter2\n"
        "spark.executor.extraJavaOptions -Dtoken=hunter2 -XX:+UseSerialGC\n"
    )
    printed = run("predict", "--engine", "spark", "--conf", conf, "--inputs").output
    assert "UseSerialGC" in printed and "hunter2" not in printed


def test_advice_from_settings_is_in_conf_flags():
    result = run("advise", "--engine", "spark", "-Dspark.executor.cores=8", "--flags")
    assert result.stdout == "--conf spark.executor.cores=3\n"
