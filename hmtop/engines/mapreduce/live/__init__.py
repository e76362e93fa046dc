"""A running job: its JVMs on this node, and its master's REST API."""
