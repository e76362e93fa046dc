"""YARN's REST services."""
