"""Tez's own causes, one in each file."""
