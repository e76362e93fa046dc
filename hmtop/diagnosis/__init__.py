"""From evidence to failure, cause and next step."""
