"""One piece of code in a worker. Every call finds it just as its top level left it, and has its arguments to itself.

The plain way is to run the top level again and copy the arguments, each time. Each is skipped where `effects` and
`state` show that no call could tell.
"""

import copy
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

from selfverify_sandbox import environment, library, policy
from selfverify_sandbox.effects import Effects
from selfverify_sandbox.incidents import incidents, stop
from selfverify_sandbox.state import State

_IMMUTABLE = frozenset({type(None), bool, int, float, str, bytes, date, datetime, time})


class Program:
    def __init__(self, source: str, *, restricted: bool) -> None:
        self._restricted = restricted
        if restricted:
            self._code, self._effects = policy.compile_restricted(source)
        else:
            self._code, self._effects = compile(source, library.FILENAME, "exec", dont_inherit=True), Effects()
        self._namespace: dict[str, Any] = {}

    def start(self) -> list[str]:
        """Run the top level, and return the names of the functions that it defines."""
        environment.reset_library()
        self._run_top_level(survey=True)
        self._always_restarts = self._state.can_change or self._effects.uses_library_state
        return [name for name, value in self._namespace.items() if callable(value)]

    def _run_top_level(self, *, survey: bool) -> None:
        self._is_spoiled = True  # until the top level has run to its end
        self.close()
        self._namespace = environment.fresh_globals() if self._restricted else {"__name__": library.MODULE_NAME}
        exec(self._code, self._namespace)
        if survey:
            self._state = State(self._namespace, self._effects)
            incidents.loaded_objects = self._state.objects
        self._is_spoiled = incidents.wrote_to_loaded_object = False

    def _restore(self, *, audit: bool) -> None:
        if self._is_spoiled or incidents.wrote_to_loaded_object:
            if self._effects.uses_library_state:
                environment.reset_library()
            self._run_top_level(survey=audit or not self._always_restarts)
        if self._always_restarts:
            self._is_spoiled = True
        else:
            for cache in self._state.caches:
                cache.cache_clear()

    def caller(self, name: str, *, audit: bool) -> Callable[..., Any]:
        """The function, behind whatever keeps its calls apart. Ask again after a call that leaves an incident."""
        copies = self._effects.changes_containers

        def isolated(*arguments: Any) -> Any:
            self._restore(audit=audit)
            own = _copied(arguments) if copies else arguments
            result = self._namespace[name](*own)
            if audit:
                self._audit(own, arguments)
            return result

        if audit or copies or self._always_restarts or self._state.caches:
            return isolated
        self._restore(audit=False)
        function: Callable[..., Any] = self._namespace[name]
        return function

    def _audit(self, arguments: tuple[Any, ...], given: tuple[Any, ...]) -> None:
        """No later call sees these changes here, but it would wherever the code runs as a plain module."""
        if arguments is not given and arguments != given:
            stop("changes its input. Work on a copy")
        if (self._always_restarts or incidents.wrote_to_loaded_object) and (name := self._state.changed_name()):
            stop(f'keeps state between calls in "{name}". Use local variables, or functools.cache')

    def close(self) -> None:
        self._namespace.clear()  # its functions refer back to it, so it would hold its memory until a collection
        incidents.loaded_objects = frozenset()


def _copied(value: Any) -> Any:
    """Calls in one batch can share an argument. Strings stay shared, so a long one costs nothing here."""
    kind = type(value)
    if kind is dict:
        return {key: item if type(item) in _IMMUTABLE else _copied(item) for key, item in value.items()}
    if kind is list or kind is tuple:
        return kind([item if type(item) in _IMMUTABLE else _copied(item) for item in value])
    return copy.deepcopy(value)
