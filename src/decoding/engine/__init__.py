"""What runs a call: rows, the loop, stops and shared model calls. Start at `loop.py`."""
