"""Find the few inputs whose true verdict would say most about a verifier. See docs/reference/review.md."""
