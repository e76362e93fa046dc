"""The one way in. A `Location` is what a user names, and a `Source` is one file in it."""
