"""The verifier for "bullets". lock.json says who wrote it and how it was tested. Do not edit."""

import math
import re
from datetime import date, timedelta


# ---- Rules: written by the model, each from the English above it. ----


# Split reply into lines. For each line that starts with "- ", take the rest of the line. Return the list of
# those.
def bullets(reply: str) -> list[str]:
    result = []
    for line in reply.split("\n"):
        if line.startswith("- "):
            result.append(line[2:])
    return result


# Split each item on whitespace. Return whether every item has fewer than limit pieces.
def are_short(items: list[str], limit: int) -> bool:
    return all(len(item.split()) < limit for item in items)


# Call bullets with reply to get a list. If its length is not n, return False. Otherwise call are_short with
# that list and limit.
def tidy_list(reply: str, n: int, limit: int) -> bool:
    return len(bullets(reply)) == n and are_short(bullets(reply), limit)
