"""Write a spec from a paragraph and the user's records. No model is involved."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from selfverify._internal.base import Root, file_errors, read_text
from selfverify._internal.replacing import replacing
from selfverify.errors import InputError, SpecError
from selfverify.language.text.sentences import sentences, unwrapped
from selfverify.records.inference import ExampleRow, infer, parameter_name, singular
from selfverify.records.spellings import folded, truth
from selfverify.records.types import choices, field_names, records_in, type_name
from selfverify.records.values import is_blank
from selfverify.specs import examples as records
from selfverify.specs import reply_field
from selfverify.specs.english import EXAMPLES, entry_name
from selfverify.specs.examples import SOURCE
from selfverify.specs.front_matter import SIDES
from selfverify.specs.load import NAME, SPEC_BYTES, folders, is_own, load_texts
from selfverify.specs.markdown import FORMAT, SpecText
from selfverify.specs.model import LABEL, Rule, Spec
from selfverify.specs.reply_field import ReplyChoice

STARTERS = Path(__file__).with_name("starters")
REMARK = "# Check this: "
_LABEL_NAMES = ("label", "verdict", "passed", "pass", "ok", "valid", "correct", "iscorrect", "result")
_LOOKS_LIKE_A_FILE = re.compile(r"\S+\.(txt|md)|[\w.~-]*/[\w./-]+", re.IGNORECASE)


@file_errors()
def new_spec(
    name: str,
    *,
    plain: bool = False,
    rule: str | Path | None = None,
    examples: str | Path | None = None,
    label: str | None = None,
    ignore: Sequence[str] = (),
    fields: Mapping[str, Any] | None = None,
    reply: str | None = None,
    reasoning: bool | None = None,
    query: Mapping[str, str] | None = None,
    fact: Mapping[str, str] | None = None,
    update: bool = False,
    root: Root = None,
) -> Path:
    """Write specs/NAME/spec.md, and return its path.

    `rule` is a paragraph or its file. `examples` is a file of records, with any labels under `label`, from which
    the fields are inferred, but for those to `ignore`. With no records, `fields` maps names to types, and by default
    the rule is about a `reply`. With `query` and `fact`, which map names to types too, the rule is a constraint type.
    With neither `rule` nor `examples`, the spec is a starter to edit.

    `reply` is the field that holds a model's reply, if its name does not say so. With `reasoning` the rule sees the
    reply's <think> block, as it does by default if the paragraph is about that.

    With `update`, a spec that exists gets the new paragraph or records, and keeps the replies to its questions.
    """
    path = Path(root or "") / "specs" / name / "spec.md"
    is_update = update and NAME.fullmatch(name) and is_own(name, root)
    if not is_update:
        _require_free(name, root)
    if not examples and (label or ignore):
        raise InputError("--label and --ignore go with --examples.")
    if fields and (examples or query or fact):
        raise InputError("--field is for a rule that has no --examples, --query or --fact.")
    if not (rule or examples or fields or query or fact or is_update):
        return _starter(path, STARTERS / ("plain" if plain else "constraint"))

    current = SpecText(name, read_text(path, limit=SPEC_BYTES), str(path)) if is_update else None
    if current and current.has_signatures:
        raise InputError(
            f"{path} is made of signatures, which a paragraph would replace. Edit it, or choose a new name."
        )
    paragraph = current.body.strip() if rule is None and current else rule_text(rule or "")
    is_label_named, label = label is not None, label or (current and current.text("label")) or LABEL
    rows = _rows(Path(examples), label, ignore, needs_labels=is_label_named) if examples else []

    choice = ReplyChoice(reply, reasoning)
    if query or fact:
        head = _constraint_head(paragraph, query or {}, fact or {}, label)
    elif current and not fields and (not rows or _still_fits(current, rows, label, ignore, root)):
        head = _updated_head(current, reply_field.updated(choice, current, paragraph, rows).front_matter)
    elif rows:
        head = _record_head(name, paragraph, rows, label, ignore, choice)
    else:
        head = declared_head(name, paragraph, fields or {"reply": "str"}, choice)
    text = f"{head}{paragraph}\n"
    spec = load_texts(name, root=root, draft=text)
    files = {path: text.encode()}
    if rows:
        files[path.with_name(EXAMPLES)] = records.as_lines(_stored_rows(spec, rows, path.with_name(EXAMPLES)))
    write_together(files)
    return path


def write_together(files: Mapping[Path, bytes]) -> None:
    """If one of them cannot be written, none is."""
    with contextlib.ExitStack() as written:
        for path, content in files.items():
            written.enter_context(replacing(path)).write_bytes(content)


def remarks_in(path: Path) -> list[str]:
    """What looked like a mistake in the records when the spec was written."""
    lines = read_text(path, limit=SPEC_BYTES).split("\n")
    return [line.removeprefix(REMARK) for line in lines if line.startswith(REMARK)]


def _require_free(name: str, root: Root) -> None:
    if not NAME.fullmatch(name) or name in SIDES:
        raise InputError(f'"{name}" cannot name a spec. Use a letter, then letters, digits, _ or -.')
    if taken := next((folder for known, folder in folders(root).items() if known.lower() == name.lower()), None):
        raise InputError(f"{taken} already exists. Choose another name.")


def _starter(path: Path, starter: Path) -> Path:
    texts = {
        file.name: file.read_text(encoding="utf-8").replace("NAME", path.parent.name) for file in starter.iterdir()
    }
    write_together({path.with_name(name): text.encode() for name, text in texts.items()})
    return path


def rule_text(rule: str | Path) -> str:
    """The rule's English, from its file or as it was typed."""
    text = str(rule)
    names_a_file = os.path.isfile(text)  # noqa: PTH113 (Path.is_file raises on a text too long to be a name)
    is_file = isinstance(rule, Path) or names_a_file or _LOOKS_LIKE_A_FILE.fullmatch(text)
    text = read_text(Path(text), limit=SPEC_BYTES // 2) if is_file else text.replace("\r\n", "\n")
    if not text.strip():
        raise InputError("Say the rule in English, as text or in a file: --rule TEXT.")
    if re.search("[\0\ud800-\udfff]", text) or len(text.encode()) > SPEC_BYTES // 2:
        raise InputError(f"The rule must be UTF-8 text of at most {SPEC_BYTES // 2:,} bytes.")
    return text.strip()


def _rows(path: Path, label: str, ignore: Sequence[str], *, needs_labels: bool) -> list[ExampleRow]:
    """Records may all lack a label. But labels under another name must not be taken for a field."""
    rows = list(records.rows_of(path, columns=[label]))
    if not rows:
        raise InputError(f"{path} holds no records.")

    def values(column: str) -> list[Any]:
        return [value for row in rows for key, value in row.data.items() if folded(key) == folded(column)]

    if values(label):
        return rows
    lookalikes = [name for name in _LABEL_NAMES if name not in map(folded, ignore) and values(name)]
    if needs_labels or any(all(is_blank(v) or truth(str(v)) is not None for v in values(name)) for name in lookalikes):
        raise InputError(
            f'{path}: no record has a label under "{label}". Name the label\'s column with --label. '
            f"The columns are: {', '.join(_columns(rows))}."
        )
    return rows


def _columns(rows: list[ExampleRow]) -> list[str]:
    """In the file's order. A key that the first records leave out goes after the key that it follows.

    A key that is a known column in another letter case is that column, unless its record has both.
    """
    columns: list[str] = []
    for keys in dict.fromkeys(tuple(row.data) for row in rows):
        after = -1
        for key in (key for key in keys if key not in (SOURCE, records.INVALID)):
            alike = [column for column in columns if folded(column) == folded(key) and column not in keys]
            if key in columns or alike:
                after = max(after, columns.index(key if key in columns else alike[0]))
            else:
                after += 1
                columns.insert(after, key)
    return columns


def _fields(rows: list[ExampleRow], label: str, ignore: Sequence[str]) -> list[str]:
    columns = _columns(rows)
    for name in ignore:
        if folded(name) not in map(folded, columns):
            raise InputError(f'There is no column "{name}" to ignore. The columns are: {", ".join(columns)}.')
    left_out = {folded(name) for name in (label, *ignore)}
    if not (fields := [column for column in columns if folded(column) not in left_out]):
        raise InputError("The records have no field besides their label.")
    return fields


def _still_fits(current: SpecText, rows: list[ExampleRow], label: str, ignore: Sequence[str], root: Root) -> bool:
    """Whether the front matter, which the user may have edited, describes these records too."""
    spec = load_texts(current.name, root=root)
    if spec.kind != "plain":
        return True
    rule = spec.entry_rule
    if spec.label != label or list(map(parameter_name, _fields(rows, label, ignore))) != list(rule.parameters):
        return False
    try:
        records.with_examples(rule, rows, label)
    except SpecError:
        return False
    return True


def _record_head(
    name: str,
    paragraph: str,
    rows: list[ExampleRow],
    label: str,
    ignore: Sequence[str],
    choice: ReplyChoice,
) -> str:
    _require_entry_name(name)
    columns = _fields(rows, label, ignore)
    kinds = {parameter_name(column): _rough_type(rows, column) for column in columns}
    choice = reply_field.settled(choice, kinds, paragraph, rows)
    inferred = infer(rows, columns, label, paragraph, choice.field)
    front = {
        "record": {field: type_name(kind) for field, kind in inferred.fields.items()},
        "types": {kind.__name__: field_names(kind) for kind in records_in(*inferred.fields.values())},
        "returns": type_name(inferred.returns),
        **choice.front_matter,
        "label": label if label != LABEL else None,
        "dates": inferred.date_order,
    }
    return _head(front, inferred.remarks + reply_field.remarks(choice, kinds, paragraph, rows))


def declared_head(name: str, paragraph: str, fields: Mapping[str, Any], choice: ReplyChoice) -> str:
    """The front matter for these fields. A type is its name, a mapping of an object's fields, or a list of one type."""
    _require_entry_name(name)
    types: dict[str, dict[str, str]] = {}

    def named(field: str, kind: Any) -> str:
        if isinstance(kind, list) and len(kind) == 1:
            return f"list[{named(singular(field), kind[0])}]"
        if not isinstance(kind, Mapping):
            return str(kind)
        inside = {key: named(f"{field} {key}", item) for key, item in kind.items()}
        types[title := "".join(map(str.capitalize, re.findall(r"[^\W_]+", field)))] = inside
        return title

    record = {field: named(field, kind) for field, kind in fields.items()}
    kinds = {field: str if kind == "str" else Any for field, kind in record.items()}
    choice = reply_field.settled(choice, kinds, paragraph, [])
    front = {"record": record, "types": types, "returns": "bool", **choice.front_matter}
    return _head(front, reply_field.remarks(choice, kinds, paragraph, []))


def _require_entry_name(name: str) -> None:
    try:
        entry_name(name)
    except ValueError as error:
        raise InputError(f"{error}.") from None


def _rough_type(rows: list[ExampleRow], column: str) -> Any:
    """Whether a column holds text, which bears on whether another is the reply."""
    kind = infer(rows[:20], [column], "", "").fields[parameter_name(column)]
    return str if str in choices(kind) else kind


def _updated_head(current: SpecText, changes: dict[str, str]) -> str:
    """The rest of the user's front matter stays as it was written."""
    *lines, closing = current.head.splitlines()
    for key, value in changes.items():
        if value != current.text(key):
            lines = [line for line in lines if not line.lower().startswith(f"{key}:")]
            lines.append(yaml.safe_dump({key: value}, allow_unicode=True).strip())
    return "\n".join([*lines, closing]) + "\n"


def _constraint_head(paragraph: str, query: Mapping[str, str], fact: Mapping[str, str], label: str) -> str:
    if not fact:
        raise InputError("A constraint type needs what each fact states, such as --fact time:period.")
    first_sentence = " ".join(next(sentences(unwrapped(paragraph)), paragraph).split())
    front = {"description": first_sentence, "query": dict(query), "fact": dict(fact)}
    return _head(front | {"label": label if label != LABEL else None}, [])


def _head(front: dict[str, Any], remarks: list[str]) -> str:
    given = {"format": FORMAT} | {key: value for key, value in front.items() if value}
    comments = "".join(f"{REMARK}{ascii(remark)[1:-1] if not remark.isprintable() else remark}\n" for remark in remarks)
    return f"---\n{yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=1 << 20)}{comments}---\n"


def _stored_rows(spec: Spec, rows: list[ExampleRow], path: Path) -> list[dict[str, Any]]:
    """The file's records, which replace those copied before, and then the user's replies that they do not relabel."""
    rule = spec.main_rule
    if not rule.examples_file:
        raise InputError(f'"{spec.name}" is tested against its reference, and takes no records.')
    copied = [read for read in records.read_examples(rule, rows, spec.label) if read.arguments is not None]
    labelled = {repr(read.arguments) for read in copied if read.example}
    own = [row for row in records.rows_of(path) if SOURCE not in row.data] if path.exists() else []
    kept = [
        read.row.data for read in records.read_examples(rule, own, spec.label) if repr(read.arguments) not in labelled
    ]
    return [_copy(rule, read, spec.label) for read in copied] + kept


def _copy(rule: Rule, read: records.ReadRow, label: str) -> dict[str, Any]:
    """A reply keeps its reasoning, which the rule may come to be about."""
    record = records.as_row(rule, read.arguments or (), read.example, label)
    if rule.reply and isinstance(record[rule.reply], str) and (replies := reply_field.replies([read.row], rule.reply)):
        record[rule.reply] = replies[0].whole
    return record | {SOURCE: Path(read.row.where).name}
