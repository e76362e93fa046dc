"""How often the right holder comes first on real tasks, and how fast a dump is read."""
