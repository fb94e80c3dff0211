"""Extract: from passages to facts."""
