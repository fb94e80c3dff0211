"""Have a model write a verifier, test it, and lock the winner. Start at loop.py."""
