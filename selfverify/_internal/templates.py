"""Render the plain-text templates of a folder. Values are inserted as text and never evaluated."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2


def renderer(folder: Path) -> Callable[..., str]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder), trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )

    def render(template: str, /, **values: Any) -> str:
        return environment.get_template(template).render(values).strip()

    return render
