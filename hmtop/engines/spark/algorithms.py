"""MLlib's and GraphX's algorithms, by the source files that Spark names for their stages."""

from typing import NamedTuple


class Algorithm(NamedTuple):
    name: str
    files: str
    holds: str
    advice: str


_ALGORITHMS = (
    Algorithm(
        "RandomForest",
        "RandomForest GradientBoostedTrees DecisionTreeMetadata DTStatsAggregator TreePoint BaggedPoint",
        "statistics for every bin of every feature, in all the nodes that it splits at once",
        "Lower maxMemoryInMB, maxBins or maxDepth.",
    ),
    Algorithm("Word2Vec", "Word2Vec", "two vectors for every word", "Lower vectorSize, or raise minCount."),
    Algorithm(
        "ALS", "ALS", "a block of ratings and its factors", "Raise the number of blocks, or lower rank."
    ),
    Algorithm(
        "FPGrowth",
        "FPGrowth FPTree PrefixSpan",
        "a tree of one partition's patterns",
        "Raise minSupport or the number of partitions.",
    ),
    Algorithm(
        "RowMatrix",
        "RowMatrix WeightedLeastSquares",
        "a matrix with a cell for every pair of columns",
        "Give it fewer columns: half as many take a quarter of the memory.",
    ),
    Algorithm(
        "StringIndexer",
        "StringIndexer",
        "every distinct value of its column",
        "Hash such a column with FeatureHasher, or leave out its rare values.",
    ),
    Algorithm(
        "CountVectorizer", "CountVectorizer", "a count of every word", "Lower vocabSize, or use HashingTF."
    ),
    Algorithm(
        "KMeans",
        "KMeans BisectingKMeans GaussianMixture",
        "every feature of every cluster",
        "Lower k, or give it fewer features.",
    ),
    Algorithm("LDA", "LDAOptimizer", "every word of every topic", "Lower k, or shrink the vocabulary."),
    Algorithm(
        "Optimizer",
        "RDDLossFunction LBFGS GradientDescent",
        "several dense vectors with a value for every feature and class",
        "Give it fewer features or partitions, or raise aggregationDepth.",
    ),
    Algorithm(
        "GraphX",
        "GraphLoader GraphImpl GraphOps Pregel VertexRDD VertexRDDImpl EdgeRDD EdgeRDDImpl"
        " EdgePartitionBuilder",
        "a whole partition of edges and their vertices",
        "Load the edges into more partitions.",
    ),
)
BY_FILE = {f"{file}.scala": each for each in _ALGORITHMS for file in each.files.split()}
BY_NAME = {each.name: each for each in _ALGORITHMS}
PACKAGES = tuple(f"org.apache.spark.{name}." for name in ("ml", "mllib", "graphx"))
