import contextlib
import json
import shutil
from pathlib import Path

import pytest

from sparring.web.app import STATIC
from sparring.web.settings import Settings
from tests.generals.conftest import replay_sets  # noqa: F401
from tests.shared import lacking
from tests.web import helpers

TIMEOUT = 240_000
"""In milliseconds. A page may have to wait while kernels are compiled."""


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """A folder with `lane.json` and `bots.py`."""
    folder = tmp_path_factory.mktemp("files")
    (folder / "lane.json").write_text(json.dumps(helpers.MAP))
    (folder / "bots.py").write_text(helpers.BOTS)
    return folder


@pytest.fixture
def serve(db, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))  # For a room's account.
    with contextlib.ExitStack() as stack:
        yield lambda **given: stack.enter_context(
            helpers.serving(Settings(**{"db": db, "countdown": 0} | given))
        )


@pytest.fixture
def lane(serve, files):
    """Serves generals.io on the small map, with our bots on offer."""
    bots = [f"{files / 'bots.py'}:{name}" for name in ("Lamb", "Sleeper", "Crasher")]
    usual = {"game": "generals", "options": {"maps": str(files / "lane.json")}, "bots": bots}
    return lambda **given: serve(**usual | given)


@pytest.fixture(scope="session")
def built():
    if not (STATIC / "index.html").is_file():
        lacking("The browser app is not built. With Node.js installed, run `make app`.")


@pytest.fixture(scope="module")
def playwright(built):
    """Not for the whole session: while Playwright runs, no other test can start an event loop."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=TIMEOUT)
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def browser(playwright):
    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    program = next(filter(None, on_path), playwright.chromium.executable_path)
    if not Path(program).is_file():
        lacking("There is no Chromium. `make chromium` installs it.")
    with playwright.chromium.launch(
        executable_path=program, args=["--disable-gpu", "--enable-unsafe-swiftshader"]
    ) as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if any page logs an error, or asks another host for anything."""
    contexts, errors = [], []

    def visit(app, path, *, expected=None, **settings):
        """`expected` is part of an error that the page may log."""
        settings.setdefault("viewport", {"width": 900, "height": 500})  # Painting is the cost.
        if browser.browser_type.name == "chromium":  # Firefox takes it as a preference.
            settings["reduced_motion"] = "reduce"
        contexts.append(browser.new_context(base_url=app.url, **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT)

        def logged(message):
            if message.type == "error" and not (expected and expected in message.text):
                errors.append(message.text)

        page.on("console", logged)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda sent: sent.url.startswith(app.url) or errors.append(sent.url))
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors
