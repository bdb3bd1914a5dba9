from pathlib import Path

import pytest

from tests.promises import surface


def test_the_public_api_is_as_listed():
    """A line may be added, or gain something optional. Nothing in it may go or change."""
    listed = Path(__file__).with_name("api.txt").read_text(encoding="utf-8").splitlines()
    assert list(surface.lines()) == listed


@pytest.mark.parametrize("words", [words for words, _ in surface.commands()])
def test_each_help_has_an_example_with_flags_that_exist(cli, words):
    shown = " ".join(cli(*words.split()[1:], "--help").output.split())
    assert f"Example: {words} " in f"{shown} "
    command = dict(surface.commands())[words]
    if not hasattr(command, "commands"):
        example = command.help.partition("Example:")[2].split()
        known = {flag for each in command.params for flag in each.opts}
        assert {word for word in example if word.startswith("--")} <= known
