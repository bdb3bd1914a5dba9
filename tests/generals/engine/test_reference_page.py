import re
from pathlib import Path

import pytest

from sparring.games.generals.bots.metrics import Weights
from sparring.games.generals.game import GeneralsOptions

PAGE = (Path(__file__).parents[3] / "docs/games/generals.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=len)
def test_the_examples_run(code):
    exec(code, {})


def test_every_option_is_listed():
    assert all(f"`{name}`" in PAGE for name in GeneralsOptions.model_fields)
    assert all(f"| `{name}` | {weight:g} |" in PAGE for name, weight in Weights())
