"""Flink, of which hmtop reads only the errors."""
