"""minimax and mcts, on small games whose best moves are known."""

from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import toy_games

import sparring
from sparring.search import base
from sparring.search.mcts import Mcts
from sparring.search.minimax import Minimax

both = pytest.mark.parametrize("search", [Minimax, Mcts])


def seated(search, game, seat=0, players=2, seed=0, move_time=None, **options):
    bot = search(search.Options(**options), game)
    bot.start(sparring.Seat(seat, players, seed, move_time))
    return bot


def first_moves(search, game, players=2, **options):
    """With several seeds, so that no answer is right by luck."""
    state = game.start(game.setup(0, players))
    [seat] = state.to_move
    bots = (seated(search, game, seat, players, seed, **options) for seed in range(5))
    return {bot.act(state.view(seat)) for bot in bots}


class Node(sparring.State):
    def __init__(self, game, name, rng):
        self.game, self.name, self.seed, self.quit = game, name, rng, False

    @property
    def to_move(self):
        node = self.game.nodes[self.name]
        return np.ravel(node[0]).tolist() if isinstance(node, tuple) and not self.quit else []

    @property
    def outcome(self):
        if self.to_move:
            return None
        points = [0] if self.quit else self.game.nodes[self.name]
        ranked = sparring.Outcome.ranking("leaf", points)
        scores = [float(p == max(points) > min(points)) for p in points]
        scores = scores if any(scores) else ranked.scores
        return sparring.Outcome("leaf", scores, ranked.places, [{"points": p} for p in points])

    def view(self, seat):
        """What follows a ? in a name is hidden."""
        return {"seat": seat, "at": self.name.partition("?")[0]}

    def play(self, moves):
        self.name = self.game.nodes[self.name][1][moves[0]]
        if isinstance(self.name, list):
            dice = Random(self.seed)
            self.name, self.seed = dice.choice(self.name), dice.random()

    def forfeit(self, seat):
        self.quit = True

    def copy(self):
        return Node(self.game, self.name, self.seed)


class Graph(sparring.Game):
    """A node is (seat, {move: next, or a list for chance to choose from}), or a list of points."""

    name, rules_version, players = "graph", 1, range(1, 5)

    def __init__(self, teams=None, measure=None, **nodes):
        super().__init__()
        self.nodes = {"win": [1, 0], "draw": [0, 0], "loss": [0, 1]} | nodes
        self.teams, self.measure = teams, measure
        choices = (node[1].values() for node in nodes.values() if isinstance(node, tuple))
        self.has_chance = any(isinstance(after, list) for each in choices for after in each)

    def sides(self, players):
        return self.teams or range(players)

    def setup(self, seed, players):
        return "root"

    def start(self, position):
        return Node(self, position, 0)

    def legal_moves(self, view):
        return list(self.nodes[self.candidates(view)[0]][1])

    def candidates(self, view):
        return [name for name in self.nodes if name.partition("?")[0] == view["at"]]

    def sample_state(self, view, rng):
        names = self.candidates(view)
        name = rng.choice(names) if names[1:] else names[0]
        return Node(self, name, rng.random() if self.has_chance else 0)

    def move_from_json(self, data):
        return data


@both
def test_it_expects_the_best_reply(search):
    trap = 1, {"a": "win", "b": "win", "c": "win", "d": "loss"}
    assert first_moves(search, Graph(root=(0, {"bold": "trap", "safe": "draw"}), trap=trap)) == {
        "safe"
    }


@both
@pytest.mark.parametrize(("mover", "best"), [(0, "on"), (1, "stop")])
def test_a_seat_may_move_twice_in_a_row(search, mover, best):
    fork = mover, {"a": "loss", "b": "win", "c": "loss"}
    assert first_moves(search, Graph(root=(0, {"on": "fork", "stop": "draw"}), fork=fork)) == {best}


@both
@pytest.mark.parametrize(("mover", "best"), [(2, "on"), (1, "stop")])
def test_a_teammate_is_trusted_and_a_rival_is_not(search, mover, best):
    game = Graph(
        teams=[0, 1, 0, 1],
        root=(0, {"on": "fork", "stop": "draw"}),
        fork=(mover, {"a": "loss", "b": "win", "c": "loss"}),
        win=[1, 0, 1, 0],
        loss=[0, 1, 0, 1],
        draw=[0, 0, 0, 0],
    )
    assert first_moves(search, game, players=4) == {best}


@both
def test_of_three_players_it_would_rather_be_second_than_third(search):
    game = Graph(root=(1, {"a": "third", "b": "second"}), second=[2, 1, 0], third=[2, 0, 1])
    assert first_moves(search, game, players=3) == {"b"}


@both
@pytest.mark.parametrize("unit", [0.001, 1000])
def test_one_player_goes_for_the_measure(search, unit):
    leaves = {f"p{n}": [n * unit] for n in (-9, -5, -2)}
    fork = 0, {"a": "p-9", "b": "p-9", "c": "p-2", "d": "p-9"}
    game = Graph(measure="points", root=(0, {"now": "p-5", "on": "fork"}), fork=fork, **leaves)
    assert first_moves(search, game, players=1) == {"on"}


def test_minimax_compares_a_measure_beyond_its_depth():
    road = {f"road{n}": (0, {"on": f"road{n + 1}"}) for n in range(9)} | {"road9": [7]}
    game = Graph(measure="points", root=(0, {"now": "few", "on": "road0"}), few=[3], **road)
    assert first_moves(Minimax, game, players=1, depth=2) == {"on"}


@both
def test_it_weighs_chance(search):
    odds = {"poor": ["win", *["loss"] * 9], "fair": "draw", "good": ["loss", *["win"] * 9]}
    assert first_moves(search, Graph(root=(0, odds))) == {"good"}


@both
def test_states_that_look_alike_are_not_taken_for_one(search):
    """Either move leads to the same view. A table keyed on it would give both the same value."""
    hidden = {"dark?a": (1, {"x": "win", "y": "win"}), "dark?b": (1, {"x": "loss", "y": "loss"})}
    game = Graph(root=(0, {"a": "dark?a", "b": "dark?b"}), **hidden)
    assert first_moves(search, game) == {"a"}


def test_mcts_does_not_count_on_knowing_what_stays_hidden():
    doors = {f"doors?{n}": (0, dict.fromkeys("abcd", "loss") | {n: "win"}) for n in "abcd"}
    game = Graph(root=(0, {"guess": list(doors), "stop": "draw"}), **doors)
    assert first_moves(Mcts, game) == {"stop"}


@both
def test_it_answers_where_play_never_ends(search):
    game = Graph(root=(0, {"a": "back", "b": "back"}), back=(1, {"a": "root", "b": "root"}))
    assert seated(search, game, playout_steps=20).act(game.start("root").view(0)) in "ab"


@both
def test_it_takes_a_win_that_could_wait_for_ever(search):
    game = Graph(root=(0, {"wait": "back", "end": "win"}), back=(1, {"wait": "root"}))
    assert first_moves(search, game) == {"end"}


def random_graph(rng, layers=6, width=4):
    """Many paths meet, at different depths too."""
    nodes, later = {}, ["win", "draw", "loss", "draw"]
    for layer in range(layers):
        names = [f"n{layer}{i}" for i in range(width)]
        for name in names:
            nodes[name] = rng.randrange(2), dict(enumerate(rng.sample(later[-2 * width :], 3)))
        later += names
    return Graph(root=(0, dict(enumerate(names))), **nodes)


@pytest.mark.parametrize("depth", [2, 3, 4, 7])
def test_pruning_and_the_table_change_no_value(depth):
    class Evaluated(Graph):
        def evaluate(self, view):
            return Random(view["at"]).uniform(-1, 1)

    def plain_minimax(name, left):
        if isinstance(node := game.nodes[name], list):
            return node[0] - node[1]
        if not left:
            return game.evaluate({"at": name})
        return (max, min)[node[0]](plain_minimax(after, left - 1) for after in node[1].values())

    for seed in range(60):
        game = Evaluated(**random_graph(Random(seed)).nodes)
        bot = seated(Minimax, game, seed=seed, depth=depth)
        move = bot.act(game.start("root").view(0))
        best = plain_minimax("root", depth)
        assert plain_minimax(game.nodes["root"][1][move], depth - 1) == best
        assert bot.overlay().winning == pytest.approx((best + 1) / 2)


def test_a_view_that_all_seats_share_is_evaluated_for_the_mover(monkeypatch):
    monkeypatch.setattr(Node, "view", lambda state, seat: {"at": state.name})
    monkeypatch.setattr(Graph, "evaluate", lambda game, view: {"easy": 0.5}.get(view["at"], -0.5))
    reply = 1, {"x": "draw"}
    game = Graph(root=(0, {"a": "easy", "b": "hard"}), easy=reply, hard=reply)
    assert first_moves(Minimax, game, depth=1) == {"b"}


@both
@pytest.mark.parametrize("wrap", [lambda m: [m], lambda m: {0: m}, lambda m: np.array([m])])
def test_moves_and_views_need_no_hash(search, wrap, monkeypatch):
    view, play, legal_moves = Node.view, Node.play, Graph.legal_moves
    monkeypatch.setattr(Node, "view", lambda *both: view(*both) | {"array": np.eye(2)})
    monkeypatch.setattr(Node, "play", lambda state, moves: play(state, [moves[0][0]]))
    monkeypatch.setattr(Graph, "legal_moves", lambda *both: list(map(wrap, legal_moves(*both))))
    game = Graph(root=(0, {1: "fork", 2: "draw"}), fork=(0, {1: "loss", 2: "win"}))
    assert seated(search, game).act(game.start("root").view(0))[0] == 1


@both
def test_a_seed_fixes_the_search(search):
    game = random_graph(Random(1))

    def thought(seed):
        bot = seated(search, game, seed=seed)
        return repr((bot.act(game.start("root").view(0)), bot.overlay()))

    assert thought(1) == thought(1)
    assert len(set(map(thought, range(6)))) > 1


@pytest.mark.parametrize(
    ("search", "options"), [(Minimax, {"depth": 200}), (Mcts, {"simulations": 1_000_000})]
)
@pytest.mark.parametrize("move_time", [0.002, 0.05, 1])
def test_it_keeps_to_the_move_time(search, options, move_time, monkeypatch):
    """On a clock that goes a millisecond for each step played."""
    clock, play = SimpleNamespace(now=0.0), Node.play

    def slow_play(state, moves):
        clock.now += 0.001
        play(state, moves)

    monkeypatch.setattr(Node, "play", slow_play)
    monkeypatch.setattr(base, "perf_counter", lambda: clock.now)
    game = Graph(root=(0, {"a": ["root", "root"], "b": "root"}))
    bot = seated(search, game, move_time=move_time, **options)
    assert bot.act(game.start("root").view(0)) in "ab"
    assert move_time / 2 <= clock.now <= move_time


@both
def test_a_simultaneous_step_further_on_is_refused(search):
    game = Graph(root=(0, {"a": "both", "b": "both"}), both=([0, 1], {"x": "draw"}))
    with pytest.raises(sparring.UsageError, match="graph has simultaneous moves"):
        first_moves(search, game)


@pytest.mark.parametrize("bot", ["minimax", "mcts"])
def test_a_run_stops_at_simultaneous_moves(cli, bot, monkeypatch):
    monkeypatch.setattr(toy_games.Bids, "legal_moves", lambda game, view: range(10))
    monkeypatch.setattr(toy_games.Bids, "sample_state", lambda g, *_: g.start(g.setup(0, 2)))
    result = cli("match", "bids", bot, "dice", "--games", 2, "--workers", 0)
    assert result.exit_code == 2
    assert f"The bot {bot} needs one seat to move at a time" in result.stderr
