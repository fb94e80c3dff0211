"""What the words on a page mean."""

STAGES = {
    "parse": "The question could not be turned into a query.",
    "retrieval": "The passage that holds the answer was not read.",
    "extract": "No extracted fact holds the expected answer.",
    "check": "A fact held the expected answer, but Check dropped it.",
    "match": "A fact with the expected answer passed Check but was not chosen, or no answer was expected.",
    "model": "The model's own answer is wrong.",
    "error": "The record, the model or the verifier failed.",
}
STATUSES = {
    "verified": "The answer meets the question, its own evidence states it, and no reading stands against it.",
    "partial": "Text that was not read could change the answer.",
    "chosen": "The dates left several answers open, and the model chose among them.",
    "ambiguous": "Different answers fit equally well.",
    "unverified": "There is an answer, but its evidence does not fully support it.",
    "none": "No answer was found.",
    "error": "The question could not be answered.",
}
FACTS = {
    "fact": "One statement extracted from a passage: an answer, with its dates or other values.",
    "Check": "The first test of a fact: whether it is well formed, and its passage bears it out.",
    "Match": "The second test: how well a fact that passed Check fits the question.",
    "chosen, tied": "The answer comes from this fact, or this fact is one of several that fit equally well.",
    "runner-up": "It meets the question, but another fact was chosen.",
    "ruled out": "It passed Check, but does not meet the question, or the rule selects another fact.",
    "dropped": "It failed a condition of Check.",
    "implied": "A date that the text does not state for this fact. It comes from other facts, or its document.",
}
COMPARED = {
    "labelled": "These are the spec's own records, whose right result is known.",
    "given": "These are the records of the file given with --on.",
    "generated": "These inputs were made up to find where the two differ. Some may never occur.",
}
METHODS = {
    "pipeline": "The model extracts facts, and the verifier checks and matches them.",
    "direct": "The model answers at once, from the passages if there are any.",
    "cot": "The model reasons step by step, from memory.",
    "cot-context": "The model reads the passages and reasons step by step.",
    "program": "The model writes a program for this one question.",
    "react": "The model searches and reads in turns.",
    "model-choice": "The model chooses among the facts that passed Check.",
}
