"""The application that `hmtop demo --engine spark` keeps running: two executors, of which one leaks."""

import contextlib
import time
from collections.abc import Iterator

from hmtop.demo.build import Progress, find_jdk
from hmtop.demo.spark.install import compile_applications, failed, install
from hmtop.demo.spark.submit import APPLICATIONS, SKIP_VERIFYING, scratch_spark, ui_address
from hmtop.sources.plugin_jar import CLASS, plugin_jar

_ROUNDS = 100
_POLL = 0.25
_SETTINGS = {
    "spark.app.name": "sessions",
    "spark.executor.memory": "768m",
    "spark.executor.cores": 1,
    "spark.executor.extraJavaOptions": f"{SKIP_VERIFYING} -XX:+UseG1GC",
    "spark.default.parallelism": 40,
    "spark.demo.width": 1000,
    "spark.demo.cached": 300,
    "spark.demo.leaker": 0,
    "spark.demo.mb": 1400,
    "spark.demo.seconds": 200,
}
_STEPS = {
    b"Launching executor": "Starting two executors",
    b"Starting task": "Caching the input",
}


@contextlib.contextmanager
def running_application(progress: Progress) -> Iterator[str]:
    """Gives its UI's address once a task has started. When the leak has ended it, it starts again."""
    jdk = find_jdk()
    installed = install(jdk, progress)
    jar = compile_applications(installed, jdk, progress)
    with scratch_spark(installed, jdk) as spark:
        progress("Starting the driver, with hmtop's plugin and with a master and a worker inside it")
        words = ["--master", "local-cluster[1,2,1536]", "--class", APPLICATIONS, str(jar), "leak"]
        console = spark.home / "console.log"
        plugin = {"spark.jars": plugin_jar().as_uri(), "spark.plugins": CLASS}
        driver = spark.submit([*words, *["then", "leak"] * _ROUNDS], _SETTINGS | plugin, console)
        try:
            for sign, step in _STEPS.items():
                while sign not in console.read_bytes():
                    if driver.poll() is not None:
                        raise failed(
                            console.read_bytes(), "the demo's application ended before it ran a task"
                        )
                    time.sleep(_POLL)
                progress(step)
            yield ui_address(console)
        finally:
            driver.terminate()
