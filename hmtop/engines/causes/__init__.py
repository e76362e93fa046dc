"""The causes that several engines share, one in each file."""
