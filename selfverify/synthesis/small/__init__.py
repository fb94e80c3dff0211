"""Help that only a small model needs."""
