"""Check and Match: from facts to an answer."""
