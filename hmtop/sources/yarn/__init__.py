"""What YARN knows of this node's JVMs, as events."""
