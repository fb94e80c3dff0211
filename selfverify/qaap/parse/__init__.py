"""Parse: from a question to a query."""
