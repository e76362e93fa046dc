"""Jobs that we did not write, run on the demo's cluster and recorded for the scorecard."""
