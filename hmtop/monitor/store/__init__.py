"""Each task's past, and its views of any moment."""
