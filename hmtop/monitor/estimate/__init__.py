"""From samples to the range that the live set lies in."""
