"""How much sandboxed code may use. All times but `wall_seconds` are CPU time, which a busy machine does not use up."""

from dataclasses import dataclass

START_SECONDS = 60
COMPILE_SECONDS = 10
RETIRE_SECONDS = 120  # a worker that has worked this long is replaced, well before the kernel's limit
LIFETIME_SECONDS = 600
TRIES = 5  # at one piece of work, while each worker that takes it up is killed

_INPUT_PIECE = 32 << 10  # in bytes


@dataclass(frozen=True)
class Limits:
    seconds: float = 1.0  # for one call; a large input gets more
    wall_seconds: float = 5.0  # for which a worker may sleep, or overrun its own timers
    memory: int = 512 << 20
    source: int = 256 << 10
    output: int = 1 << 20
    longest_seconds: float = 120.0  # the most that a large input can earn

    def for_request(self, calls: int, input_bytes: int) -> float:
        """What each of its calls may take. Only for a call that travels alone is the size of its input known."""
        if calls > 1:
            return self.seconds
        return max(self.seconds, min(self._for_input(input_bytes), self.longest_seconds))

    # Where the caller gives up on slow code, a list of calls starts with one allowance, and each call adds to it.

    def for_any_list(self) -> float:
        return 10 * self.seconds

    def added_by_call(self, input_bytes: int) -> float:
        return self.seconds / 100 + self._for_input(input_bytes)

    def _for_input(self, input_bytes: int) -> float:
        return self.seconds * input_bytes / _INPUT_PIECE
