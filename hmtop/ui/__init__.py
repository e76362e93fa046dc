"""The Textual app."""

import os

# At its usual 60, Textual waits up to two frames to draw the answer to a key. It draws only what has changed,
# so a higher rate costs nothing. This is read once, when Textual is imported.
os.environ.setdefault("TEXTUAL_FPS", "240")
