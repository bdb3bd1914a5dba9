import json

import numpy as np
import pytest

import sparring
from sparring.games.snake import View
from sparring.games.snake.kit import features
from sparring.neat import Genome, Node, Run

SMALL = "--boards", "4x4:4", "--held-out", "4x4:8", "--neat", "population=40", "--workers", "0"


def features_of(view, frame="head"):
    names = features.input_names(frame)
    inputs = np.zeros(len(names))
    features.compute_features(
        view._board, features.new_workspace(view._board), len(features.MOVE_NAMES[frame]), inputs
    )
    return dict(zip(names, inputs.tolist(), strict=True))


def test_the_inputs_describe_the_board():
    # The body walls off the top row's left end:  * . ^ .
    #                                             o o o .
    inputs = features_of(View.of(4, 4, [2, 6, 5, 4, 8], "up", 0))
    assert len(inputs) == 18
    lit = {name for name, value in inputs.items() if value and "parity" not in name}
    assert lit == {"straight: blocked", "left: fruit", "right: tail", "fill"}


def test_in_the_heads_frame_a_turned_board_looks_the_same():
    def turned(cell):
        return cell % 6 * 6 + 5 - cell // 6

    body = [14, 15, 9, 8, 7, 13, 19]
    view, other = (
        View.of(6, 6, body, "left", 33),
        View.of(6, 6, [*map(turned, body)], "up", turned(33)),
    )
    assert features_of(view) == features_of(other)
    assert features_of(view, "board") != features_of(other, "board")


def test_a_net_that_picks_a_wall_hits_the_wall(write):
    Genome(18, 3, [Node(18), Node(19, bias=1.0), Node(20)], []).save("straight.json")
    summary = sparring.match("snake", "straight.json", games=20, seed=1, workers=0)
    assert (summary.bots[0].losses, summary.bots[0].faults) == (20, 0)
    assert summary.bots[0].stats["mean_moves"] < 10


@pytest.mark.parametrize("frame", ["head", "board"])
def test_evolve_learns_and_its_champion_is_a_bot(cli, tmp_path, frame):
    result = cli(
        "snake", "evolve", "run", *SMALL, "--frame", frame, "--generations", "25", "--seed", "1"
    )
    assert result.stdout.strip() == "run/champion.json"
    assert "generation" in result.stderr
    history = Run.load("run/checkpoint.json").history
    assert history[-1].mean > 1.2 * history[0].mean
    assert all(
        (tmp_path / f"run/{name}.png").stat().st_size > 5000 for name in ("curves", "champion")
    )
    played = cli("match", "snake", "run/champion.json", "--games", "5", "--workers", "0", "--json")
    assert json.loads(played.stdout)["bots"][0]["faults"] == 0


def test_evolve_goes_on_with_what_it_was_given_before(cli):
    cli("snake", "evolve", "whole", *SMALL, "--generations", "4", "--seed", "1")
    cli("snake", "evolve", "parts", *SMALL, "--generations", "2", "--seed", "1")
    cli("snake", "evolve", "parts", "--generations", "4", "--workers", "0")
    assert Run.load("parts/checkpoint.json").history == Run.load("whole/checkpoint.json").history
    assert "not 23 and 4" in cli("snake", "evolve", "parts", "--frame", "board").stderr
    assert "WIDTHxHEIGHT:GAMES" in cli("snake", "evolve", "parts", "--boards", "big").stderr


@pytest.mark.parametrize(
    ("genome", "cause"),
    [
        (Genome(2, 1, [Node(2)], []), "has 2 inputs and 1 outputs. Snake needs 18 and 3"),
        (Genome(18, 3, map(Node, (18, 19, 20)), [], {"game": "pong"}), "evolved for 'pong'"),
    ],
)
def test_a_genome_that_does_not_fit_is_refused(cli, genome, cause):
    genome.save("other.json")
    result = cli("match", "snake", "other.json", "--workers", "0")
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr
