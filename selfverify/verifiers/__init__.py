"""Winners and their locks, and running a verifier on cases. Imports neither Hypothesis nor the model stack."""

from selfverify.verifiers.cases import Case, Passage
from selfverify.verifiers.listing import inventory
from selfverify.verifiers.results import Result
from selfverify.verifiers.session import Verifiers

__all__ = ["Case", "Passage", "Result", "Verifiers", "inventory"]
