"""Running executors and drivers: their command lines, their files and the driver's REST API."""
