"""Small changes to a real record that respect its structure: dates change as dates, and JSON in a text as JSON."""

from selfverify.validation.variations.change import Topic
from selfverify.validation.variations.walk import Variation, Varier, variations

__all__ = ["Topic", "Variation", "Varier", "variations"]
