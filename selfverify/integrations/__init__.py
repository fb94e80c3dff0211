"""Verifiers where people work: reward functions, Inspect and pytest."""
