"""MapReduce's own causes, one in each file."""
