"""How Sphinx builds the manual. `make docs` runs it."""

import sys
from importlib import metadata
from pathlib import Path

from sphinx.ext.napoleon import GoogleDocstring

sys.path.append(str(Path(__file__).parent / "_ext"))

project = "Sparring"
release = metadata.version("sparring")
extensions = ["myst_parser", "sphinx.ext.autodoc", "listings"]

myst_heading_anchors = 3  # Links to headings work as they do in the repository.
smartquotes = False  # It would turn the two hyphens of a flag into a dash.

default_role = "code"  # In a docstring, `this` is code.
autodoc_default_options = {"undoc-members": True}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"
autodoc_use_type_comments = False  # Looking for them breaks Pydantic's base class.
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "Sparring"
html_copy_source = False
html_show_copyright = False


def _read_args_sections(app, what, name, thing, options, lines):
    """Only those of functions: Napoleon takes an attribute's words before a colon for its type."""
    if what == "function":
        lines[:] = GoogleDocstring(lines).lines()


def setup(app):
    app.connect("autodoc-process-docstring", _read_args_sections)
