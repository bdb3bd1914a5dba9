import subprocess
from random import Random

import pytest

import sparring
from sparring.core.registry import bot_class
from sparring.games.connect4 import Position, Solver
from sparring.games.connect4.bots.minimax import Search, heuristic
from sparring.games.connect4.score_table import ScoreTable
from sparring.games.connect4.scores import win_in
from tests.connect4 import reference

GAME = sparring.load_game("connect4")


def bot(name, **options):
    kind = bot_class(GAME, name)
    return kind(kind.Options.parse(options, name))


def plain_minimax(position, depth):
    if position.winner is not None:
        return -win_in(1, position.empty + 1)
    if position.is_over:
        return 0
    if depth == 0:
        return heuristic(position._shape, position._mine, position._taken)
    return max(-plain_minimax(position.play(move), depth - 1) for move in position.legal_moves())


def test_minimax_gives_the_values_of_a_plain_one():
    rng = Random(3)
    for empty in (42, 35, 30, 25, 20, 15, 10, 3):
        position = reference.random_position(rng, empty)
        wanted = {c: -plain_minimax(position.play(c), 3) for c in position.legal_moves()}
        assert Search(position._shape).values(position, 4) == wanted


def test_the_four_symmetric_positions_share_one_entry():
    position = Position("112233")
    shape, search = position._shape, Search(position._shape)
    red, yellow = position._mine, position._mine ^ position._taken
    for to_move, (first, second) in enumerate([(red, yellow), (yellow, red)]):
        for turn in (lambda cells: cells, shape.mirrored):
            mine = turn((first, second)[to_move])
            assert search.value(mine, turn(first | second), 1) == 18
    assert (len(search.proven), len(search.estimated)) == (1, 0)
    assert position._key() == position.mirrored()._key() != Position("112234")._key()


def test_the_memo_survives_a_restart_and_lets_it_see_further(cli, tmp_path):
    fill = "connect4", "book", "--self-play", "4", "--depth", "4", "--seed", "1", "--workers", "0"
    assert cli(*fill, "--set", "moves=4455").exit_code == 0
    path = tmp_path / "connect4.memo"
    memo = ScoreTable.load(path, "memo")
    assert path.stat().st_size <= 16 * len(memo)
    taught, fresh = bot("minimax", depth=1, memo=path), bot("minimax", depth=1)
    assert taught.act(Position("4455")) in (3, 6)
    fresh.act(Position("4455"))
    assert taught.overlay().text.startswith("Red wins in 2")
    assert fresh.overlay().text.startswith("No forced result")

    sparring.match("connect4", f"minimax:depth=3,memo={path}", "random", games=2, workers=0)
    assert len(ScoreTable.load(path, "memo")) > len(memo)
    assert "not a book, but a memo" in cli("connect4", "solve", "4", "--book", path).stderr
    path.write_bytes(path.read_bytes()[:-9])
    assert (
        "is damaged"
        in cli("match", "connect4", f"minimax:memo={path}", "random", "--workers", "0").stderr
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [("minimax", {}), ("mcts", {}), ("perfect", {}), *(("perfect", {"level": n}) for n in (1, 5))],
)
def test_an_immediate_win_is_always_taken(name, options):
    player, rng, seen = bot(name, **options), Random(4), 0
    while seen < 12:
        position = reference.random_position(rng, rng.randrange(6, 30))
        for after in map(position.play, position.legal_moves()):
            if wins := after.winning_moves():
                assert player.act(after) in wins
                seen += 1


def test_perfect_keeps_the_score_and_of_equal_moves_sets_the_most_traps():
    player, solver, rng, choices = bot("perfect"), Solver(), Random(5), 0
    for _ in range(60):
        position = reference.random_position(rng, rng.randrange(10, 26))
        scores = solver.column_scores(position)
        best = max(scores.values())
        traps = {
            move: sum(
                -reply > max(best, -1)
                for reply in solver.column_scores(position.play(move)).values()
            )
            for move in scores
            if scores[move] == best
        }
        assert traps[player.act(position)] == max(traps.values())
        choices += len(set(traps.values())) > 1
    assert choices >= 3


def test_perfect_moves_on_a_board_that_it_cannot_solve():
    assert bot("perfect", seconds=0.01).act(Position("", 8, 7)) in range(1, 9)


@pytest.mark.parametrize(
    ("strong", "weak"),
    [
        ("perfect:level=4", "perfect:level=1"),
        ("perfect:level=1", "random"),
        ("mcts:playouts=500", "random"),
    ],
)
def test_the_stronger_bot_wins(strong, weak):
    summary = sparring.match("connect4", strong, weak, games=30, seed=1, workers=0)
    assert summary.bots[0].wins >= 21


def play(launch, typed, *flags):
    process = launch("play", "connect4", "--terminal", *flags, stdin=subprocess.PIPE)
    out, errors = process.communicate("\n".join(typed.split()) + "\n")
    assert process.returncode == 0, errors
    return out


def test_two_people_play_in_the_terminal_with_undo_and_hints(launch, cli):
    out = play(launch, "u 0 4 h 7 u 1 4 1 4 1 4")
    assert "no move of yours to undo" in out
    assert "columns count from 1" in out
    assert "  4: Red wins in 20" in out
    assert "Red has won" in out
    assert "four in a row" in cli("export", "1").stdout


def test_a_bot_plays_in_the_terminal_and_may_begin(launch):
    out = play(launch, "s 1 q", "--against", "perfect")
    assert "perfect plays 4." in out
    assert "--set moves=41" in out
