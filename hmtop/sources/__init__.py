"""The live world, turned into events."""
