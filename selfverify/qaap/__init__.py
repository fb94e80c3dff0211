"""Question answering as programming: Parse, gather passages, Extract, then Check and Match."""
