import pytest

import sparring
from sparring.arena.schedule import tournament_schedule


@pytest.mark.parametrize(("flags", "count"), [([], "5,852,925"), (["--gauntlet"], "1,560,780")])
def test_too_many_groups_are_refused_with_their_count(cli, flags, count):
    result = cli("tournament", "generals", *["random"] * 30, "--players", 8, *flags)
    assert result.exit_code == 2
    assert f"30 bots make {count} groups of 8" in result.stderr
    assert "at most 10,000" in result.stderr


def test_a_gauntlet_is_limited_only_by_its_own_groups():
    schedule = tournament_schedule(sparring.load_game("bids"), 100, 3, gauntlet=True)
    groups = [seatings[0] for seatings in schedule.groups]
    assert (len(set(groups)), groups[0], groups[-1]) == (4851, (0, 1, 2), (0, 98, 99))
