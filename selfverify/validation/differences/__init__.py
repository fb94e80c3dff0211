"""Find the inputs on which two verifiers of one rule differ. See docs/reference/review.md."""
