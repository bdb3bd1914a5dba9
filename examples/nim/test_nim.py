import pytest

import sparring


@pytest.mark.parametrize("seed", range(5))
def test_nim_meets_the_contract(seed):
    sparring.check_game(sparring.load_game("nim"), players=2, seed=seed)
