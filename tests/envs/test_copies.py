"""A copy of an environment plays on like the original, and leaves it alone."""

import copy
import pickle
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import sparring
from sparring import envs
from sparring.core.registry import game_class

SHORT = {
    "generals": {"width": 8, "height": 8, "max_turns": 50},
    "connect4": {},
    "snake": {"width": 5, "height": 5},
    "duel": {"round_seconds": 3},
}
ways = pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"]
)


def make(game, **settings):
    return gymnasium.make(f"sparring/{game.title()}-v0", **SHORT[game] | settings)


def play(env, steps):
    """The spaces' own generators choose the actions, so they too must have been copied."""
    history = []
    for _ in range(steps):
        mask = env.unwrapped._episode.info(env.unwrapped._seat)["action_mask"]
        history.append(result := env.step(env.action_space.sample(mask)))
        if result[2] or result[3]:
            history.append(env.reset())
    return history


def begun(env, steps):
    env.reset(seed=1)
    env.action_space.seed(1)
    play(env, steps)
    return env


@ways
@pytest.mark.parametrize("game", SHORT)
def test_a_single_environment(same, clone, game):
    env = begun(make(game), 3 if game in ("connect4", "snake") else 27)
    twin = clone(env)
    same(play(twin, 70), play(env, 70))


@pytest.mark.parametrize(
    ("game", "bot"),
    [
        (game, bot)
        for game in SHORT
        if game != "snake"
        for bot in game_class(game).bots
        if bot != "net"
    ],
)
def test_each_built_in_opponent(same, game, bot):
    settings = {"width": 12, "height": 12, "max_turns": 200} if game == "generals" else {}
    before, after = {"generals": (60, 150), "connect4": (2, 6), "duel": (27, 60)}[game]
    env = begun(make(game, opponent=bot, **settings), before)
    twin = copy.deepcopy(env)
    same(play(twin, after), play(env, after))


@ways
@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("snake", {"max_episode_steps": 7}),
        ("generals", {"opponent": "random", "pool": 3}),
        ("generals", {"opponent": "self", "planes": "full"}),
    ],
)
def test_a_vector_environment(same, clone, game, settings):
    def run(env, steps):
        masks = (tuple(env.action_masks().astype(np.int8)) for _ in range(steps))
        return [env.step(env.action_space.sample(mask)) for mask in masks]

    env = gymnasium.make_vec(f"sparring/{game.title()}-v0", 4, **SHORT[game] | settings)
    env.reset(seed=1)
    env.action_space.seed(1)
    run(env, 20)
    twin = clone(env)
    same(run(twin, 70), run(env, 70))


@ways
@pytest.mark.parametrize("game", ["generals", "connect4", "duel"])
@pytest.mark.parametrize("kind", [envs.aec_env, envs.parallel_env])
def test_a_pettingzoo_environment(same, clone, game, kind):
    def choose(env, agent):
        return env.action_space(agent).sample(env.infos[agent]["action_mask"])

    def run(env, steps):
        history = []
        for _ in range(steps):
            if not env.agents:
                env.reset()
            if kind is envs.parallel_env:
                history.append(env.step({agent: choose(env, agent) for agent in env.agents}))
            else:
                history.append(last := env.last())
                env.step(None if last[2] or last[3] else choose(env, env.agent_selection))
        return history

    env = kind(game, **SHORT[game])
    env.reset(seed=1)
    run(env, 5)
    twin = clone(env)
    same(run(twin, 120), run(env, 120))


BOTS = {
    "the global generators": """
        import random
        from random import randrange
        import numpy as np
        from numpy.random import randint

        def act(view):
            free = [at + 1 for at, cell in enumerate(view.grid[0]) if cell is None]
            luck = random.randrange(7) + randrange(7) + np.random.randint(7) + randint(7)
            return free[luck % len(free)]
    """,
    "globals, a class and a helper": """
        import random
        import dice

        moves, uniform = 0, random.Random().random

        class Bot:
            seen = []

            def __init__(self):
                self.rng = random.Random()

            def act(self, view):
                global moves
                moves += 1
                self.seen.append(self.rng.randrange(7))
                free = [at + 1 for at, cell in enumerate(view.grid[0]) if cell is None]
                return free[(moves + sum(self.seen) + dice.roll() + int(7 * uniform())) % len(free)]
    """,
    "an array and a view of it": """
        import numpy as np

        class Bot:
            def __init__(self):
                self.counts = np.zeros((2, 7), int)
                self.row = self.counts[1]

            def act(self, view):
                self.counts += np.arange(7)
                free = [at + 1 for at, cell in enumerate(view.grid[0]) if cell is None]
                return free[self.row[3] % len(free)]
    """,
    "something that cannot be copied": """
        import random
        import threading

        class Bot:
            def start(self, seat):
                self.lock, self.rng = threading.Lock(), random.Random(seat.seed)

            def act(self, view):
                return self.rng.choice([at + 1 for at, c in enumerate(view.grid[0]) if c is None])
    """,
}
DICE = "import random\nrng = random.Random()\ndef roll():\n    return rng.randrange(7)\n"


@ways
@pytest.mark.parametrize("uses", BOTS)
def test_a_users_opponent(same, write, clone, uses):
    write("dice.py", DICE)
    env = begun(make("connect4", opponent=write("bot.py", BOTS[uses])), 2)
    twin, before = clone(env), random.getstate()
    same(play(twin, 40), play(env, 40))
    assert random.getstate() == before


def test_a_users_opponent_plays_on_in_another_process(same, write, tmp_path):
    write("bots/dice.py", DICE)
    bot = write("bots/bot.py", BOTS["globals, a class and a helper"])
    env = begun(make("connect4", opponent=bot), 1)
    code = """if True:
        import pickle, sys
        env = pickle.load(sys.stdin.buffer)
        pickle.dump([env.step(column) for column in (0, 6)], sys.stdout.buffer)
    """
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps(env), capture_output=True
    )
    assert done.returncode == 0, done.stderr
    same(pickle.loads(done.stdout), [env.step(column) for column in (0, 6)])


def test_an_object_as_the_opponent(same):
    rng = np.random.default_rng()
    bot = envs.PolicyBot("connect4", lambda _, mask: rng.choice(np.flatnonzero(mask)))
    env = begun(make("connect4", opponent=bot), 2)
    twin = copy.deepcopy(env)
    same(play(twin, 40), play(env, 40))


PROGRAM = """
    import json, random, sys

    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            print(json.dumps({"protocol": 1}), flush=True)
        elif message["type"] == "start":
            rng = random.Random(SEED)
        elif message["type"] == "view":
            move = [rng.randrange(64), rng.randrange(64)]
            print(json.dumps({"step": message["step"], "move": move}), flush=True)
"""


def test_a_program_is_shown_the_game_again_and_must_play_it_alike(same, write):
    bot = write("seeded.py", PROGRAM.replace("SEED", "message['seed']"))
    with begun(make("generals", opponent=f"cmd:{sys.executable} {bot}"), 9) as env:
        with copy.deepcopy(env) as twin:
            same(play(twin, 60), play(env, 60))
        play(env, 1)  # Closing the copy has not ended the original's program.
    bot = write("unseeded.py", PROGRAM.replace("SEED", ""))
    with (
        begun(make("generals", opponent=f"cmd:{sys.executable} {bot}"), 9) as env,
        pytest.raises(sparring.SparringError, match="chose other moves"),
    ):
        copy.deepcopy(env)
