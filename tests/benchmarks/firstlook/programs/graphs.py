"""GraphX's algorithms. It has no Python face, so they are called through the gateway."""

from pathlib import Path

import numpy
from common import SCRATCH, main, spark

_JVM = spark._jvm
_GRAPHX = _JVM.org.apache.spark.graphx
_INT = getattr(getattr(_JVM.scala.reflect, "ClassTag$"), "MODULE$").Int()


def _graph(edges, partitions):
    """A few vertices have most of the links, as on the web."""
    ends = numpy.random.default_rng(1).random((edges, 2)) ** [1, 2] * (edges // 8)
    path = Path(SCRATCH, "edges.txt")
    with path.open("w") as file:
        file.writelines(f"{source} {target}\n" for source, target in ends.astype(int).tolist())
    level = _JVM.org.apache.spark.storage.StorageLevel.MEMORY_ONLY()
    return _GRAPHX.GraphLoader.edgeListFile(spark._jsc.sc(), str(path), True, partitions, level, level)


def page_rank(edges, partitions):
    _GRAPHX.lib.PageRank.run(_graph(edges, partitions), 8, 0.15, _INT, _INT).vertices().count()


def components(edges, partitions):
    _GRAPHX.lib.ConnectedComponents.run(_graph(edges, partitions), _INT, _INT).vertices().count()


def triangles(edges, partitions):
    _GRAPHX.lib.TriangleCount.run(_graph(edges, partitions), _INT, _INT).vertices().count()


main(globals())
