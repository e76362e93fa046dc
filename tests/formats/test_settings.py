import re

import pytest

from hmtop.formats.settings import load_settings
from tests.inputs.forms import FIXTURES, result_of, run

MEMORY, OPTIONS = "spark.executor.memory", "spark.executor.extraJavaOptions"
EIGHT = {
    "properties": "# ours\nspark.executor.memory   8g\n",
    "with a title": "Our settings:\n\n  spark.executor.memory = 8g  \r\n",
    "one line": "spark-submit --executor-memory=8g --conf spark.executor.memory=2g a.py --executor-memory 1g",
    "variables": 'MEM=${MEM:-8g} # big\nOPTS="--executor-memory $MEM"\n$S/bin/spark-submit $OPTS a.jar',
    "array": 'ARGS=(\n  --conf "spark.executor.memory=8g"\n)\nspark-submit "${ARGS[@]}" a.jar',
    "added to": 'A=(--conf a.b=c)\nA+=(--executor-memory 8g)\nkubectl exec x -- spark-submit "${A[@]}" a.jar',
    "a remark": "spark-submit \\ \n  --executor-memory 8g \\\n  a.jar\n# --executor-memory 2g\n",
    "a jar in an option": "spark-submit --verbose --jars a.jar --py-files b.py --executor-memory 8g c.py",
    "pasted options": "--conf 'spark.executor.memory=8g' \\\n--conf spark.executor.cores=4",
    "typographer": "spark-submit –conf “spark.executor.memory=8g”\u200b a.jar",
    "gcloud": "gcloud jobs submit spark --properties=spark.executor.cores=4,spark.executor.memory=8g",
    "the web UI's table": "Name\tValue\nspark.executor.memory\t8g\n",
    "a cell a line": "spark.app.name\netl\nspark.executor.memory\n8g\n",
    "Markdown": "| Key | Value |\n|---|---|\n| `spark.executor.memory` | 8g |\n",
    "CSV": 'key,value\n"spark.executor.memory","8g"\n',
    "code": 'spark = SparkSession.builder.config("spark.executor.memory", "8g").getOrCreate()',
    "SET": "-- set spark.executor.memory=1g;\nuse db; SET spark.executor.memory = 8g; -- large\nselect 1;",
    "EMR step": '{"Args": ["spark-submit", "--executor-memory", "8g", "a.py"]}',
    "EMR Serverless": '{"sparkSubmit": {"sparkSubmitParameters": "--conf spark.executor.memory=8g"}}',
    "Livy": '{"file": "a.jar", "executorMemory": "8g"}',
    "REST": '{"sparkProperties": [["spark.executor.memory", "8g"]]}',
    "part of JSON": '"spark_conf": {\n  "spark.executor.memory": "8g",\n',
    "operator": "kind: SparkApplication\nspec:\n  driver:\n    memory: 2g\n  executor:\n    memory: 8g\n",
    "anchors": "base: &base\n  memory: 8g\nspec:\n  executor:\n    <<: *base\n---\nkind: Service\n",
    "ConfigMap": "kind: ConfigMap\ndata:\n  spark-defaults.conf: |\n    spark.executor.memory 8g\n",
    "bare XML": "Add this:\n<property>\n\xa0<name>spark.executor.memory</name><value>8g</value></property>",
    **{name: (FIXTURES / name).read_text() for name in ("submit.sh", "op.yaml", "nbsp.conf", "emr.json")},
}


def settings_of(tmp_path, text):
    (tmp_path / "conf").write_text(text)
    return load_settings([tmp_path / "conf"]).everything()


@pytest.mark.parametrize("form", EIGHT)
def test_a_setting_as_people_keep_it(tmp_path, form):
    assert settings_of(tmp_path, EIGHT[form])[MEMORY] == "8g"


@pytest.mark.parametrize(
    "text",
    [
        f"{OPTIONS} -Xss2m \\\n  -Dspark.executor.memory=1g",
        f'spark-submit --conf "{OPTIONS}=-Xss2m -Dspark.executor.memory=1g" a.jar',
        f"spark-submit --conf {OPTIONS}='-Xss2m -Dspark.executor.memory=1g' a.jar",
        f'{{"{OPTIONS}": "-Xss2m -Dspark.executor.memory=1g"}}',
        f"SET {OPTIONS}=-Xss2m -Dspark.executor.memory=1g;",
    ],
)
def test_a_jvms_options_stay_one_value(tmp_path, text):
    assert settings_of(tmp_path, text) == {OPTIONS: "-Xss2m -Dspark.executor.memory=1g"}


@pytest.mark.parametrize(
    "text",
    [
        "hadoop jar a.jar Main -Dmapreduce.map.memory.mb=4096 in out",
        "yarn jar a.jar Main \\\n -D mapreduce.map.memory.mb=4096",
        "beeline --hiveconf mapreduce.map.memory.mb=4096 -f q.hql",
        'hive -e "set mapreduce.map.memory.mb=4096; select 1"',
        "set hivevar:mb=4096;\nset mapreduce.map.memory.mb=${hivevar:mb};",
        "SET mapreduce.map.memory.mb '4096';",
    ],
)
def test_hadoops_own_forms(tmp_path, text):
    assert settings_of(tmp_path, text) == {"mapreduce.map.memory.mb": "4096"}


def test_hives_set_lines_give_what_defines_do():
    defines = ("hive.tez.container.size=4096", "hive.tez.java.opts=-Xmx3276m", "tez.runtime.io.sort.mb=1024")
    stated = [f"-D{each}" for each in (*defines, "hive.execution.engine=tez")]
    assert result_of("predict", "--conf", FIXTURES / "q.hql") == result_of("predict", *stated)


def test_options_that_a_script_inherits_get_a_warning(tmp_path, capsys):
    assert settings_of(tmp_path, "spark-submit $OPTS --executor-memory 8g --name $N $JAR") == {MEMORY: "8g"}
    assert re.findall(r"\$\w+", capsys.readouterr().err) == ["$OPTS"]


def test_a_script_brings_its_properties_file(tmp_path):
    (tmp_path / "job.conf").write_text("spark.executor.memory 2g\nspark.executor.cores 4\n")
    found = settings_of(tmp_path, "spark-submit --properties-file job.conf --executor-memory 8g a.jar")
    assert found == {MEMORY: "8g", "spark.executor.cores": "4"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no setting"),
        ("# spark.executor.memory 8g\n", "no setting"),
        ("<configuration/>", "no setting"),
        ("See www.example.com for details.\nspark.stop()\n", "no setting"),
        ("spark-submit --class a.B a.jar", "no setting"),
        ("hive.exec.parallel=true", "no setting of Spark"),
        ("spark-submit --executor-memory $1 a.jar", "Add -D spark.executor.memory="),
        ("spark.executor.memory: {{ memory }}", "Add -D spark.executor.memory="),
        ("spark-submit --executor-memory 8g a.jar\nspark-submit --executor-memory 2g b.jar", "several jobs"),
        ("if a; then M=8g; else M=2g; fi\nspark-submit --executor-memory $M a.jar", "Add -D"),
        ("spec:\n  executor:\n    memory: [8g\n", "not valid YAML"),
    ],
)
def test_what_cannot_be_read_is_never_the_defaults(tmp_path, text, cause):
    (tmp_path / "conf").write_text(text)
    result = run("predict", "--engine", "spark", "--conf", tmp_path / "conf")
    assert (result.exit_code, cause in result.stderr) == (2, True), result.output
