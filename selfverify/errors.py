"""The exceptions that selfverify raises. Each message is written for the person who has to act on it."""

from collections.abc import Iterable


class SelfverifyError(Exception):
    """Base of all our exceptions."""


class InputError(SelfverifyError):
    """An argument is wrong, or a file cannot be read."""


class SpecError(InputError):
    """A spec folder has a mistake."""


class BadCase(InputError):
    """A case with a mistake. The message starts with the field's path."""


class ModelError(SelfverifyError):
    """The model could not be prepared, reached or understood."""


class BadReply(ModelError):
    """The model answered, but not in the shape asked for."""


class VerifierError(SelfverifyError):
    """A verifier is missing, stale, refused or failed while running."""


class SynthesisError(SelfverifyError):
    """Synthesis ended with no winner."""


class UncheckedSentences(SynthesisError):
    """Nothing checks these sentences of a rule, and the user has not set them aside."""

    def __init__(self, message: str, sentences: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.sentences = tuple(sentences)
