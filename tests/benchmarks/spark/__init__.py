"""Real Spark applications, recorded for the scorecard.

They are three of Spark's Python examples, SQL with joins, windows, caching and UDFs, and our own RDD programs
in adapters/spark. They run on Spark 3.5.9 and 4.3.0, standalone and on YARN, on Java 8 to 21. `make
spark-corpus` records them.
"""
