"""Reference semantics of `ordinal`."""

from datetime import date


def day_number(known_day: date) -> int:
    return known_day.toordinal()


def order_key(day_number: int, query_position: int) -> int:
    return -day_number if query_position < 0 else day_number


def keyed_name(order_key: int, folded_answer: str) -> tuple[int, str]:
    return order_key, folded_answer


def own_keys(folded_answer: str, all_keyed_names: list[tuple[int, str]]) -> list[int]:
    return [key for key, name in all_keyed_names if name == folded_answer]


def best_key(own_keys: list[int]) -> int:
    return min(own_keys)


def key_by_name(all_folded_answers: list[str], all_best_keys: list[int]) -> dict[str, int]:
    return dict(zip(all_folded_answers, all_best_keys, strict=True))


def sorted_keys(key_by_name: dict[str, int]) -> list[int]:
    return sorted(key_by_name.values())


def wanted_index(query_position: int) -> int:
    return abs(query_position) - 1


def wanted_key(sorted_keys: list[int], wanted_index: int) -> int | None:
    return sorted_keys[wanted_index] if 0 <= wanted_index < len(sorted_keys) else None


def is_wanted(order_key: int, best_key: int, wanted_key: int | None) -> bool:
    return order_key == best_key == wanted_key
