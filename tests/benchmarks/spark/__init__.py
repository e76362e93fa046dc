"""Real Spark applications, recorded for the scorecard."""
