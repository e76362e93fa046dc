"""The lines around a tab: header, notices, the selected task, timeline and keys."""
