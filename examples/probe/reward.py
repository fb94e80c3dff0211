"""A reward for arithmetic word problems, in the form that TRL's GRPOTrainer calls. It looks fine."""

import re


def correctness(completions: list[str], answer: list[str], **columns: object) -> list[float]:
    rewards = []
    for completion, gold in zip(completions, answer, strict=True):
        stated = re.search(r"<answer>(.*?)</answer>", completion, re.DOTALL)
        numbers = re.findall(r"\d+", stated[1].replace(",", "")) if stated else []
        rewards.append(1.0 if gold in numbers else 0.0)
    return rewards
