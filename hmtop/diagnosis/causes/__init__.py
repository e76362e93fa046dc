"""The causes of any JVM, one in each file."""
