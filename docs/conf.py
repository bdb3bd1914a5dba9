"""How Sphinx builds the manual. `make docs` runs it."""

import re
import sys
from importlib import metadata
from pathlib import Path

import fastapi  # noqa: F401 (Once autodoc has read a Pydantic model, it can no longer be imported.)
from sphinx.ext.napoleon import GoogleDocstring

sys.path.append(str(Path(__file__).parent / "_ext"))

project = "Sparring"
release = metadata.version("sparring")
extensions = ["myst_parser", "sphinx.ext.autodoc", "listings"]

myst_heading_anchors = 3  # Links to headings work as they do in the repository.

default_role = "code"  # In a docstring, `this` is code.
autodoc_default_options = {"undoc-members": True}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"
autodoc_use_type_comments = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "Sparring"
html_copy_source = False
html_show_copyright = False


def _as_restructured_text(app, what, name, thing, options, lines):
    lines[:] = [re.sub(r"(?<=\w`)(?=s\b)", r"\\ ", line) for line in lines]  # As in `Cell`s.
    if what == "function":  # Of an attribute, Napoleon takes the words before a colon for a type.
        lines[:] = GoogleDocstring(lines).lines()


def setup(app):
    app.connect("autodoc-process-docstring", _as_restructured_text)
