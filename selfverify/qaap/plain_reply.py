"""Ask a model for plain text."""

from selfverify.errors import BadReply
from selfverify.llm import Model, Request


def reply_text(model: Model, request: Request) -> str:
    """A reply that the service emptied or stopped is an error, so that no run keeps it as finished work."""
    (reply,) = model.complete(request)
    if reply.problem:
        raise BadReply(f"The reply of {model.name} {reply.problem}.")
    return reply.text
