"""Each engine in one folder, behind the protocol in `engine.py`."""
