"""Locks, and calling a winner. Knows nothing of facts or time, and imports neither Hypothesis nor the model stack."""
