"""Hive, Pig, ORC and Parquet, which run on more than one engine."""
