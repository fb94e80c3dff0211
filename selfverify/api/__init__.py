"""Public functions that join several packages."""
