"""Event logs, as Spark 2.4 to 4 write them."""
