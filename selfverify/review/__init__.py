"""Find the few inputs whose true verdict would say most about a verifier. See docs/reference/review.md."""

from selfverify.review.question import Pinned, Proposal, Question, Review
from selfverify.review.questioning import review

__all__ = ["Pinned", "Proposal", "Question", "Review", "review"]
