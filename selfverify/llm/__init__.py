"""The one way to a language model: an OpenAI-compatible client with a reply cache, and the embedded server."""

from selfverify.llm.client import Client, connect
from selfverify.llm.messages import Message, Model, Reply, Request, Usage

__all__ = ["Client", "Message", "Model", "Reply", "Request", "Usage", "connect"]
