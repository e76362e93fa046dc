"""Events to and from a file."""
