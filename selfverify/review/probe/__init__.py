"""Try to fool a checker. Start from `examining.examine`."""
