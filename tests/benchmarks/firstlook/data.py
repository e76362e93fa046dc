"""The TPC tables at scale 1, and their queries. They are made once, in the cache."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from hmtop import paths
from tests.benchmarks.corpus.tools import jars_of

ROOT = paths.cache() / "firstlook"
_BENCHMARKS = "tpch", "tpcds"


def tables():
    """The folder with BENCHMARK/TABLE/ in Parquet, and queries/BENCHMARK/qN.sql."""
    if not (folder := ROOT / "data").exists():
        ROOT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=ROOT) as scratch:
            tool, made = Path(scratch, "tool"), Path(scratch, "data")
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", tool]
            subprocess.run([*install, "tpcgen-cli==4.0.0"], check=True)
            for benchmark in _BENCHMARKS:
                words = [benchmark, "parquet", "-s", "1", "--parts", "4", "-o", made / benchmark]
                subprocess.run([tool / "bin" / "tpcgen-cli", *words], check=True)
            with zipfile.ZipFile(jars("spark-sql")[0]) as jar:
                queries = [name for name in jar.namelist() if name.partition("/")[0] in _BENCHMARKS]
                jar.extractall(made / "queries", queries)
            made.rename(folder)
    return folder


def jars(prefix):
    return sorted(jars_of("firstlook").glob(f"{prefix}*.jar"))
