"""The main page tests again, in a stock Firefox, which Playwright drives by WebDriver BiDi."""

import shutil

import pytest
from playwright.sync_api import Error

from tests.shared import lacking
from tests.web.test_adjusting import test_a_users_bot_is_adjusted_on_the_setup_page  # noqa: F401
from tests.web.test_pages import (  # noqa: F401
    test_a_game_is_won_by_mouse_and_keys_with_a_reload_in_the_middle,
    test_controls_and_the_page_share_the_keys,
)
from tests.web.test_run_pages import test_a_run_is_read_by_rival_and_by_page  # noqa: F401

PREFERENCES = {
    "ui.prefersReducedMotion": 1,
    # It must not look for its makers' services.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
}


@pytest.fixture(scope="module")
def browser(playwright):
    if not (program := shutil.which("firefox") or shutil.which("firefox-esr")):
        pytest.skip("There is no Firefox on PATH. Debian's package is firefox-esr.")
    with playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=PREFERENCES
    ) as firefox:
        try:
            firefox.new_context().close()
        except Error as error:
            lacking(f"This Playwright needs a newer Firefox: see constraints.txt. {error.message}")
        yield firefox
