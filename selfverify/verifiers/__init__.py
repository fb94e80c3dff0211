"""Winners and their locks, and running a verifier on cases. Imports neither Hypothesis nor the model stack."""

from selfverify.verifiers.cases import Case, Passage
from selfverify.verifiers.listing import inventory
from selfverify.verifiers.results import Result
from selfverify.verifiers.session import Verifiers
from selfverify.verifiers.verifier import Verifier, load_verifier

__all__ = ["Case", "Passage", "Result", "Verifier", "Verifiers", "inventory", "load_verifier"]
