"""Results as one self-contained page. Every value is escaped, and the page's policy lets it load nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup

from selfverify.report import scores, terms
from selfverify.report import shown_values as values
from selfverify.report.page_file import MARK
from selfverify.report.text import counted, printable

if TYPE_CHECKING:
    pass

TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, /, scripts: Sequence[str] = (), **given: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "as_json": lambda value: printable(values.shortened(values.as_json(value))),
        "counted": counted,
        "number": "{:,}".format,
        "unwrapped": values.unwrapped,
        "percent": scores.percent,
        "shortened": values.shortened,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    style, script = _text("style.css"), "\n".join(map(_text, scripts))
    policy = f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}"
    ours = {"mark": Markup(MARK), "style": Markup(style), "script": Markup(script), "policy": policy, "terms": terms}
    return environment.get_template(template).render(given | ours)


def _text(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def _allowed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
