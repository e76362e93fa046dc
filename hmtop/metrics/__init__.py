"""Task state as Prometheus metrics, and back again."""
