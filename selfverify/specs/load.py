"""Find a spec's folder, and load it."""

import re
from pathlib import Path

from selfverify._internal.base import Root, builtin_root, digest, read_text
from selfverify.specs.examples import FILE_BYTES, rows_of, with_examples
from selfverify.specs.joining import join
from selfverify.specs.model import Rule, Spec

SPEC_BYTES = 256 << 10
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")


def folders(root: Root = None) -> dict[str, Path]:
    """Every spec's folder by name. Those under `root`, the working folder by default, hide built-in ones."""
    found = [*sorted(builtin_root().glob("specs/*/spec.md")), *sorted(Path(root or "").glob("specs/*/spec.md"))]
    return {path.parent.name: path.parent for path in found if NAME.fullmatch(path.parent.name)}


def is_own(name: str, root: Root = None) -> bool:
    return (Path(root or "") / "specs" / name / "spec.md").exists()


def spec_file(key: str) -> tuple[str, str]:
    """The spec and the file that a key of `Spec.texts` stands for."""
    name, _, file = key.partition("/")
    return name, file or "spec.md"


def load_spec(name: str, *, root: Root = None) -> Spec:
    spec = load_texts(name, root=root)
    rules = {rule.name: _with_records(rule, spec) for rule in spec.rules.values()}
    return spec.model_copy(update={"rules": rules})


def load_texts(name: str, *, root: Root = None, draft: str | None = None) -> Spec:
    """The spec without its records. A `draft` stands in for its spec.md, which then need not exist yet."""
    known = folders(root) | _lenders(name, root) | ({name: Path(root or "") / "specs" / name} if draft else {})

    def read(key: str) -> tuple[str, str]:
        wanted, file = spec_file(key)
        if wanted not in known:
            raise LookupError(f'no spec is named "{wanted}". Known: {", ".join(known)}.')
        path = known[wanted] / file
        if draft and key == name:
            return draft, str(path)
        if not path.exists():
            raise LookupError(f'no spec is named "{key}".')
        return read_text(path, limit=SPEC_BYTES), str(path)

    spec = join(name, read)
    return spec.model_copy(update={"folders": {used: known[used] for used in spec.texts if used in known}})


def _lenders(user: str, root: Root) -> dict[str, Path]:
    """Most built-in types are English alone. The rules that each lends to a spec that `uses` it are in specs/lent."""
    found = (path.parent for path in builtin_root().glob("specs/lent/*/spec.md"))
    return {folder.name: folder for folder in found if folder.name != user and not is_own(folder.name, root)}


def spec_from_texts(name: str, texts: dict[str, str]) -> Spec:
    """A spec as a lock carries it, which is without its records."""
    return join(name, lambda key: (texts[key], f"the locked spec {key}"))


def record_hashes(spec: Spec) -> dict[str, str]:
    paths = filter(None, map(spec.records_path, spec.rules.values()))
    return {path.name: digest(read_text(path, limit=FILE_BYTES)) for path in paths if path.exists()}


def _with_records(rule: Rule, spec: Spec) -> Rule:
    path = spec.records_path(rule)
    return with_examples(rule, rows_of(path), spec.label) if path and path.exists() else rule
