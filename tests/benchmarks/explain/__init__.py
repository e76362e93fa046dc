"""The figures in docs/explain.md."""
