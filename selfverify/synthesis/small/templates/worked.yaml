# Worked examples that open every prompt for a rule. They are the same for every spec, come from a domain that no
# built-in spec touches, and show general idioms: a None guard, date arithmetic, helpers, lists, a regular expression.
- signature: "late_fee(due: date | None, returned: date, cap: float) -> float"
  prose: If due is None, return zero. Otherwise return half the number of days from due to returned, but at most cap.
  examples: ["late_fee(date(2020, 3, 1), date(2020, 3, 5), 9.0) == 2.0"]
  body: |
    if due is None:
        return 0.0
    return min((returned - due).days / 2, cap)
- helpers: ["shelf(title: str) -> str"]
  signature: "shares_shelf(title: str, others: list[str]) -> bool"
  prose: Call shelf on title and on each item of others. Return whether any item has the same shelf as title.
  examples: ['shares_shelf("Emma", []) == False']
  body: |
    return any(shelf(item) == shelf(title) for item in others)
- helpers: ["postage(grams: int, zone: int, express: bool) -> float"]
  signature: "label_cost(grams: int, zone: int, express: bool, label: str) -> float"
  prose: Call postage with grams, zone and express. Add one for each word of label, found with a regular expression.
  examples: ['label_cost(0, 1, False, "to Ada") == 2.0']
  body: |
    return postage(grams, zone, express) + len(re.findall(r"\w+", label))
