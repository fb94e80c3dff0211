"""The one way to a language model: an endpoint, a command or the embedded server, behind a reply cache."""

from selfverify.llm.client import Client, complete, connect
from selfverify.llm.messages import Message, Model, Reply, Request, Usage
from selfverify.llm.profiles import CAPABLE, SMALL, Profile, profile_of

__all__ = [
    "CAPABLE",
    "SMALL",
    "Client",
    "Message",
    "Model",
    "Profile",
    "Reply",
    "Request",
    "Usage",
    "complete",
    "connect",
    "profile_of",
]
