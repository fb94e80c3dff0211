"""Compare code with a spec: its examples, its laws and its reference. Passing is evidence, not proof."""
