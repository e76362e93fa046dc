"""Scores passive verdicts on real tasks against their true live sets. docs/scorecard.md has the method."""
