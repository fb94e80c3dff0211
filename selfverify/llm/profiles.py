"""What a model can do. The rest of selfverify asks a model's profile, never where the model runs."""

from typing import Literal

from pydantic import PositiveInt

from selfverify._internal.base import Frozen
from selfverify.errors import InputError
from selfverify.llm.messages import Model


class Profile(Frozen):
    name: str
    context_tokens: PositiveInt  # a prompt and its replies together
    reply_tokens: PositiveInt  # room for a whole verifier
    step_tokens: PositiveInt  # room for one small helper rule
    samples: PositiveInt  # how many are worth asking for at once
    needs_steps: bool  # whether a spec's steps should be shown, where it has some
    reads: Literal["sentence", "passage"]  # how much text facts are extracted from at once


CAPABLE = Profile(
    name="capable",
    context_tokens=32_768,
    reply_tokens=4096,
    step_tokens=1024,
    samples=3,
    needs_steps=False,
    reads="passage",
)
SMALL = Profile(
    name="small",
    context_tokens=12_288,
    reply_tokens=1200,
    step_tokens=160,
    samples=8,
    needs_steps=True,
    reads="sentence",
)
PROFILES = {profile.name: profile for profile in (CAPABLE, SMALL)}


def profile_named(name: str) -> Profile:
    if found := PROFILES.get(name.strip().lower()):
        return found
    raise InputError(f'There is no profile "{name}". The profiles are: {", ".join(PROFILES)}.')


def profile_of(model: Model) -> Profile:
    """The model's `profile`. A model that has none is capable."""
    profile = getattr(model, "profile", None)
    if isinstance(profile, Profile):
        return profile
    if isinstance(profile, str) and profile in PROFILES:  # anything else means something else to its owner
        return PROFILES[profile]
    return CAPABLE
