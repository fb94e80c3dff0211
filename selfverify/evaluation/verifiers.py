"""Cases in, results out."""

from selfverify.qaap.verifiers import Verifiers as Verifiers
