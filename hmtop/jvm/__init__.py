"""HotSpot alone: its flags, its heap's layout, its collectors and its errors."""
