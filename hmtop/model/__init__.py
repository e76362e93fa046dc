"""The memory model as pure arithmetic."""
