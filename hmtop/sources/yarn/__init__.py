"""YARN's REST services: what the ResourceManager, masters, NodeManager and history server know."""
