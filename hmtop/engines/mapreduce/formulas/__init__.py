"""The paper as arithmetic."""
