"""The Model tab: what a prediction is made of, and what other settings would do to it."""
