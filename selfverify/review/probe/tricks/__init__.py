"""Replies whose verdict is known from how they were made. Each trick is a function of a passing sample."""
