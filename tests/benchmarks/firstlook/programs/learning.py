"""MLlib's algorithms on the TPC-H tables."""

from common import discard, main, table
from pyspark.ml import classification, clustering, feature, fpm, recommendation, regression, stat, tuning
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.sql import functions as sql

_NUMBERS = ["l_quantity", "l_discount", "l_tax", "l_partkey", "l_suppkey", "l_linenumber"]


def _items(orders):
    """An order has four items, and four keys in sixteen are used."""
    return table("lineitem").where(sql.col("l_orderkey") < orders * 4)


def _points(orders, wide=0):
    more = {f"x{n}": (sql.xxhash64("l_partkey", sql.lit(n)) % 10_000) for n in range(wide)}
    frame = _items(orders).withColumns(more).withColumn("label", sql.col("l_extendedprice").cast("double"))
    return feature.VectorAssembler(inputCols=[*_NUMBERS, *more], outputCol="features").transform(frame)


def _comments(orders):
    frame = table("orders").where(sql.col("o_orderkey") < orders * 4)
    return frame.select(
        sql.split("o_comment", " ").alias("words"),
        (sql.col("o_orderstatus") == "F").cast("int").alias("label"),
    )


def _hashed(orders, width):
    return feature.HashingTF(inputCol="words", outputCol="features", numFeatures=width).transform(
        _comments(orders)
    )


def als(orders, rank, blocks):
    ratings = _items(orders).selectExpr(
        "int(l_orderkey / 64) AS user", "int(l_partkey % 20000) AS item", "float(l_quantity) AS rating"
    )
    model = recommendation.ALS(rank=rank, maxIter=3, numUserBlocks=blocks, numItemBlocks=blocks).fit(ratings)
    discard(model.userFactors)


def kmeans(orders, k):
    clustering.KMeans(k=k, maxIter=12, seed=1).fit(_points(orders).select("features"))


def forest(orders, trees, depth, bins=32, memory=256, wide=0):
    regression.RandomForestRegressor(
        numTrees=trees,
        maxDepth=depth,
        maxBins=bins,
        maxMemoryInMB=memory,
        featureSubsetStrategy="all",
        seed=1,
    ).fit(_points(orders, wide))


def boosted_trees(orders, trees):
    regression.GBTRegressor(maxIter=trees, maxDepth=4, seed=1).fit(_points(orders))


def logistic(orders, width):
    classification.LogisticRegression(maxIter=15, regParam=0.01).fit(_hashed(orders, width))


def topics(orders, k):
    counted = feature.CountVectorizer(inputCol="words", outputCol="features").fit(_comments(orders))
    clustering.LDA(k=k, maxIter=8, seed=1).fit(counted.transform(_comments(orders)))


def embeddings(orders, parts, width):
    """A vector for each part, from the parts that one order has."""
    baskets = (
        _items(orders)
        .groupBy("l_orderkey")
        .agg(sql.collect_list((sql.col("l_partkey") % parts).cast("string")).alias("parts"))
    )
    feature.Word2Vec(vectorSize=width, minCount=1, windowSize=1, inputCol="parts", seed=1).fit(baskets)


def baskets(orders, partitions):
    frame = (
        _items(orders).groupBy("l_orderkey").agg(sql.collect_set(sql.col("l_partkey") % 2000).alias("items"))
    )
    discard(fpm.FPGrowth(minSupport=0.001, numPartitions=partitions).fit(frame.cache()).freqItemsets)


def principal_components(orders, width):
    feature.PCA(k=5, inputCol="features").fit(_hashed(orders, width))


def correlations(orders, width):
    discard(stat.Correlation.corr(_hashed(orders, width), "features"))


def near_duplicates(orders):
    frame = _hashed(orders, 1 << 16).where(sql.size("words") > 5).select("features")
    model = feature.MinHashLSH(inputCol="features", outputCol="hashes", numHashTables=2, seed=1).fit(frame)
    discard(model.approxSimilarityJoin(frame, frame, 0.3))


def cross_validation(orders):
    model = regression.LinearRegression()
    grid = tuning.ParamGridBuilder().addGrid(model.regParam, [0.01, 0.1]).build()
    tuning.CrossValidator(
        estimator=model, estimatorParamMaps=grid, evaluator=RegressionEvaluator(), numFolds=2, seed=1
    ).fit(_points(orders).select("features", "label"))


def index_strings(orders, column):
    feature.StringIndexer(inputCol=column, outputCol="index").fit(_items(orders))


main(globals())
