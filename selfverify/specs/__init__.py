"""Load a spec folder into typed objects."""

from selfverify.specs.load import folders, is_own, load_spec, spec_from_texts
from selfverify.specs.model import Example, Rule, Spec

__all__ = ["Example", "Rule", "Spec", "folders", "is_own", "load_spec", "spec_from_texts"]
