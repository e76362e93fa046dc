"""Real Hive queries and Tez examples under the sampler, for the scorecard."""
