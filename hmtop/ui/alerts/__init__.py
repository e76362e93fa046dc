"""The Alerts tab."""
