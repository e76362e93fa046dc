"""Fetches Spark, and runs small applications on it, on loopback only."""
