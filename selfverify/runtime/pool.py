"""Verifiers by name, each started when it is first asked for."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from selfverify._internal.base import Root
from selfverify.errors import VerifierError
from selfverify.runtime.catalogue import Catalogue
from selfverify.runtime.lock import find_winner, winner_names
from selfverify.runtime.verifier import Verifier, start
from selfverify.specs import Spec


class VerifierPool:
    """Thread-safe. A pickled copy carries the verifiers' code, and reads no file."""

    def __init__(self, verifier: str | Path | None = None, root: Root = None) -> None:
        self.__setstate__(Catalogue(verifier, root))

    def __getstate__(self) -> Catalogue:
        return self.catalogue.packed()

    def __setstate__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._started: dict[str, Verifier | str] = {}  # or why it could not start
        self._names: dict[str, str] = {}  # by the spelling that was asked for
        self._starting = threading.Lock()

    def __getitem__(self, constraint: str) -> Verifier:
        with self._starting:
            name = self._names[constraint] = self._names.get(constraint) or self.catalogue.name(constraint)
            if name not in self._started:
                try:
                    self._started[name] = start(self.catalogue.program(name), self.catalogue.root)
                except VerifierError as error:
                    self._started[name] = str(error)
        if isinstance(found := self._started[name], str):
            raise VerifierError(found)
        return found

    def each(self, constraints: Iterable[str]) -> list[Verifier]:
        """In order, and once however often it is named."""
        return list(dict.fromkeys(self[name] for name in constraints))

    def usable_specs(self) -> list[Spec]:
        """The constraint types that have a winner. A stale one is among them, to be refused when it is used."""
        root = self.catalogue.root
        winners = filter(None, (find_winner(name, root) for name in winner_names(root)))
        return [spec for spec in (winner.spec for winner in winners) if spec.kind in ("match", "select")]

    def close(self) -> None:
        with self._starting:
            for verifier in self._started.values():
                if isinstance(verifier, Verifier):
                    verifier.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
