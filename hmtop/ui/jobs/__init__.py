"""The Jobs screen of `hmtop fleet`."""
