"""The summariser as a Spark job on a local cluster, against the same on this machine."""

import json
import os
import subprocess
import sys
import tempfile

from hmtop.demo.spark.submit import LIGHT_DRIVER, scratch_spark
from tests.benchmarks.corpus.advice import HMTOP
from tests.benchmarks.corpus.tools import jdk_of
from tests.benchmarks.spark.plan import Batch
from tests.benchmarks.spark.submit import install


def agrees(locations):
    installed, _ = install(Batch("", "", "3.5", 17, []))
    with scratch_spark(installed, jdk_of(17)) as spark:
        (spark.home / "bin").symlink_to(installed / "bin")
        options = f"--driver-java-options '{LIGHT_DRIVER}' --conf spark.ui.enabled=false"
        environment = spark.environment | {
            "PYSPARK_PYTHON": sys.executable,
            "PYSPARK_SUBMIT_ARGS": f"{options} --conf spark.driver.host=127.0.0.1 pyspark-shell",
            "PYTHONPATH": os.pathsep.join(map(str, (installed / "python" / "lib").glob("*.zip"))),
        }

        def report(*more):
            with tempfile.TemporaryDirectory() as cache:
                command = [*HMTOP, "fleet", *locations, "--json", *more]
                done = subprocess.run(
                    command, env=environment | {"XDG_CACHE_HOME": cache}, stdout=subprocess.PIPE
                )
            return json.loads(done.stdout)

        here, there = report(), report("--master", "local-cluster[2,1,1024]")
    print(f"{here['logs']} logs of {len(here['jobs'])} jobs: {'the same' if here == there else 'DIFFERENT'}")
    return here == there
