"""Views of results, for a terminal and for a browser."""
