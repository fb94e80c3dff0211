def rule_clauses(member, items):
    total = sum(item["price"] for item in items if not item["gift_card"])
    needed = 25 if member else 50
    heaviest = max((item["kg"] for item in items), default=0)
    return [
        (
            "An order ships free if its items total at least 50, or 25 for members.",
            total >= needed,
            f"the total is {total}; {needed} is needed",
        ),
        (
            "An order with any item over 30 kg never ships free.",
            heaviest <= 30,
            f"the heaviest item weighs {heaviest} kg",
        ),
    ]


def free_shipping(member, items):
    return all(met for _, met, _ in rule_clauses(member, items))
