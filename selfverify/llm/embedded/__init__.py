"""The small model that runs on this machine, with no account."""
