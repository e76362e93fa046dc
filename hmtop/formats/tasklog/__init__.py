"""What a task writes to syslog, stdout and stderr, reduced to facts. No free text is kept."""
