"""Environments and `PolicyBot` for games that users write."""

import copy
import dataclasses
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as checks

import sparring
from sparring import envs
from sparring.core.errors import MissingPartError
from sparring.core.registry import game_class

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
EXAMPLES = Path(__file__).parents[2] / "examples"

RACE = '''
    """Each adds 1, 2 or 3 to a total. Who reaches the goal wins."""
    from dataclasses import dataclass
    import numpy as np
    import sparring

    @dataclass(frozen=True)
    class View:
        total: int
        goal: int
        seat: int

    class RaceState(sparring.State):
        def __init__(self, total, goal, seat=0):
            self.total, self.goal, self.seat, self.end = total, goal, seat, None

        to_move = property(lambda self: () if self.end else (self.seat,))
        outcome = property(lambda self: self.end)

        def view(self, seat):
            return View(self.total, self.goal, seat)

        def play(self, moves):
            self.total += moves[0]
            if self.total == self.goal:
                self.end = sparring.Outcome.ranking("goal", [self.seat == 0, self.seat == 1])
            self.seat = 1 - self.seat

        def forfeit(self, seat):
            self.end = sparring.Outcome.ranking("forfeit", [seat != 0, seat != 1])

    class RaceEncoder(sparring.Encoder):
        """What is left, the goal by the game's options, and how many views it has seen."""
        shape, actions, views = (3,), 3, 0

        def observe(self, view):
            self.views += 1
            return np.array([view.goal - view.total, self.game.options.goal, self.views])

        def action(self, view, move):
            return move - 1

        def move(self, view, action):
            return self.game.legal_moves(view)[action]

    class Race(sparring.Game):
        name, rules_version, players, encoder = "race", 1, range(2, 3), RaceEncoder

        class Options(sparring.Options):
            goal: int = 21

        def setup(self, seed, players):
            return self.options.goal

        def start(self, position):
            return RaceState(0, position)

        def legal_moves(self, view):
            return [step for step in (1, 2, 3) if view.total + step <= view.goal]

        def sample_state(self, view, rng):
            return RaceState(view.total, view.goal, view.seat)

        def move_from_json(self, data):
            return int(data)

        def grid(self, view):
            return [[sparring.Cell("●", "red", "blue")] * view.total + [sparring.Cell("♠7")]]
'''
AT_ONCE = RACE.replace("else (self.seat,)", "else (0, 1)").replace(
    "self.total += moves[0]", "self.total += max(moves)"
)


@pytest.fixture
def race(write):
    return write("race.py", RACE)


def perfect(observation, mask):
    return max(0, int(observation[0]) % 4 - 1)


@pytest.mark.parametrize("game", ["race.py", "at_once.py", "othello.py", "whist.py"])
def test_the_libraries_own_checks_pass(write, race, game):
    write("at_once.py", AT_ONCE)
    path = game if Path(game).exists() else EXAMPLES / game
    check_env(envs.gym_env(path, render_mode="rgb_array").unwrapped)
    checks.api_test(envs.aec_env(path), num_cycles=80)
    checks.seed_test(lambda: envs.aec_env(path), num_cycles=20)
    checks.parallel_api_test(envs.parallel_env(path), num_cycles=80)
    assert envs.aec_env(path).metadata["is_parallelizable"] == (game == "at_once.py")


def episode(env, policy, seed=0):
    (seen, info), history, done = env.reset(seed=seed), [], False
    while not done:
        history.append(seen.tolist())
        seen, reward, done, _, info = env.step(policy(seen, info["action_mask"]))
    return history, reward, info["reason"]


def test_a_game_is_a_file_or_a_class_and_any_bot_opposes(race):
    for game in race, "race.py:Race", game_class(race):
        env = envs.gym_env(game, opponent="mcts", seat=0, goal=9)
        assert episode(env, perfect)[1:] == (1, "goal")


def test_an_action_that_stands_for_no_move_forfeits(race):
    assert episode(envs.gym_env(race, seat=0, goal=2), lambda *_: 2)[1:] == (-1, "forfeit")


def test_a_game_that_ends_before_the_learners_move_takes_one_step(race):
    env = envs.gym_env(race, seat=1, goal=1)
    assert episode(env, lambda _, mask: np.flatnonzero(mask)[0]) == ([[0, 1, 1]], -1, "goal")
    with pytest.raises(sparring.UsageError, match="is over"):
        env.step(0)


def test_an_encoder_remembers_the_same_in_every_environment_as_in_a_match(race):
    expected = [[9, 9, 1], [7, 9, 2], [5, 9, 3], [3, 9, 4], [1, 9, 5]]
    env = envs.gym_env(race, opponent=lambda view: 1, seat=0, goal=9)
    assert episode(env, lambda *_: 0)[0] == expected

    env, history = envs.parallel_env(race, goal=9), []
    seen, infos = env.reset()
    while env.agents:
        if infos["player_0"]["action_mask"].any():
            history.append(seen["player_0"].tolist())
        seen, *_, infos = env.step(dict.fromkeys(env.agents, 0))
    assert history == expected

    history, game = [], sparring.load_game(race, {"goal": 9})
    bot = envs.PolicyBot(race, lambda seen, _: history.append(seen.tolist()) or 0, goal=9)
    for total in range(0, 9, 2):
        bot.act(dataclasses.replace(game.start(9).view(0), total=total))
    assert history == expected


def test_steps_without_a_decision_are_skipped(race):
    class Forced(game_class(race).encoder):
        def decides(self, view):
            return len(self.game.legal_moves(view)) > 1

    env = envs.gym_env(race, encoder=Forced, opponent=lambda view: 1, seat=0, goal=3)
    assert episode(env, lambda *_: 0) == ([[3, 3, 1]], 1, "goal")


def test_a_policy_plays_a_match_in_workers_under_the_matchs_options(race):
    def policy(observation, mask):
        assert observation[1] == 41
        return max(0, int(observation[0]) % 4 - 1)

    bot = envs.PolicyBot(race, policy)
    result = sparring.match(race, bot, "random", games=4, seed=1, workers=1, options={"goal": 41})
    assert result.bots[0].wins == 4


def test_the_frame_is_the_grid(race):
    env = envs.aec_env(race, render_mode="rgb_array")
    env.reset()
    first = env.render()
    env.step(2)
    frame = env.render()
    assert (frame.shape, frame.dtype) == (first.shape, np.uint8)
    assert (frame[240, 60].tolist(), frame[185, 5].tolist()) == ([255, 0, 0], [0, 0, 255])


def test_copies_play_on_alike_whatever_becomes_of_the_file(same, write, race):
    env = envs.gym_env(race, seat=0)
    env.reset(seed=1)
    sparring.load_game(write("other/race.py", AT_ONCE))
    Path(race).unlink()
    twins = copy.deepcopy(env), pickle.loads(stored := pickle.dumps(env))
    expected = [env.step(0) for _ in range(3)]
    for twin in twins:
        same([twin.step(0) for _ in range(3)], expected)
    code = """if True:
        import pickle, sys
        env = pickle.load(sys.stdin.buffer)
        pickle.dump([env.step(0) for _ in range(3)], sys.stdout.buffer)
    """
    done = subprocess.run([sys.executable, "-c", code], input=stored, capture_output=True)
    assert done.returncode == 0, done.stderr
    same(pickle.loads(done.stdout), expected)


def test_an_async_vector_environment_equals_a_sync_one(same, race):
    spec = envs.env_spec(race)
    ours = gymnasium.make_vec(spec, 1, "async", {"context": "spawn"}, goal=7)
    theirs = gymnasium.make_vec(spec, 1, goal=7)
    same(ours.reset(seed=1), theirs.reset(seed=1))
    for _ in range(9):
        same(ours.step([0]), theirs.step([0]))
    ours.close()


@pytest.mark.parametrize(
    ("old", "new", "error", "cause"),
    [
        ("3), RaceEncoder", "3), None", MissingPartError, "Game.encoder"),
        ("def grid", "def other", MissingPartError, "Game.grid"),
        ("def move(", "def other(", sparring.UsageError, "RaceEncoder lacks `move`"),
        ("shape, actions, views", "size, actions, views", sparring.UsageError, "RaceEncoder.shape"),
        ("(3,), 3", "(4,), 3", sparring.UsageError, r"shape \(3,\), where \(4,\)"),
        ("return move - 1", "return move", sparring.UsageError, "gave 3 for the move 3"),
        ("def legal_moves(self, view)", "def random_move(self, view, rng)", MissingPartError,
         "Game.legal_moves"),
    ],
)  # fmt: skip
def test_what_is_missing_or_wrong_is_named(write, old, new, error, cause):
    game = write("race.py", RACE.replace(old, new))
    with pytest.raises(error, match=cause):
        envs.gym_env(game, seat=0, render_mode="rgb_array").reset()


def test_ids_come_from_the_registry_and_import_no_game():
    code = """if True:
        import sys, gymnasium, sparring.envs
        from sparring.core.registry import game_names
        ids = [name for name in gymnasium.registry if name.startswith("sparring/")]
        assert len(ids) == len(game_names()) > 4
        assert not [name for name in sys.modules if name.startswith("sparring.games.")]
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_game_without_kernels_takes_gymnasiums_vector_arguments():
    wrappers = [gymnasium.wrappers.FlattenObservation]
    env = gymnasium.make_vec("sparring/Connect4-v0", 2, wrappers=wrappers)
    assert env.reset(seed=0)[0].shape == (2, 84)
