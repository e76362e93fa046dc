"""Readers for what other programs write."""
