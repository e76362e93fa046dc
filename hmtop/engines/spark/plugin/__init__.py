"""What hmtop's plugin (adapters/plugin) observes, from an event log or from a running driver."""
