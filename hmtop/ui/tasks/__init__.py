"""The Tasks tab: the table, the charts and the evidence."""
