"""What `hmtop check` says of recorded tasks: as a table, JSON, CSV or one HTML page."""
