"""What the arena's pages and its results in a notebook share: templates that escape all text."""

import functools
from collections.abc import Callable, Iterable

import jinja2

from sparring.core.console import Table
from sparring.core.notebook import PLAIN_TEXT
from sparring.core.text import printable


def render(
    template: str, *, finalize: Callable[[object], object] | None = None, **values: object
) -> str:
    """`template` is a path from `arena`. Each value passes through `finalize` into the page."""
    return printable(_templates(finalize).get_template(template).render(**values))


def for_notebook(parts: Iterable[str | Table]) -> str:
    """A heading, and then paragraphs and tables."""
    return render("runs/notebook.html", parts=list(parts), classes=PLAIN_TEXT)


@functools.cache
def _templates(finalize: Callable[[object], object] | None) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("sparring.arena", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=finalize,
    )
