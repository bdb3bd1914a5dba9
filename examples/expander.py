"""The `ExpanderAgent` of the generals-bots package, behind the grid protocol.

That package pins an older Numba, so give it an environment of its own:

    python -m venv .peer && .peer/bin/pip install generals-bots==2.5.0
    sparring match generals metrics "grid:.peer/bin/python examples/expander.py"
"""

import contextlib
import os
import sys

import numpy as np

with contextlib.redirect_stdout(sys.stderr):  # Standard output is for answers alone.
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    from generals.agents import ExpanderAgent
    from generals.core.observation import Observation

FOG, PLAIN, MOUNTAIN, CITY, GENERAL, FOG_OBSTACLE = range(6)
NOBODY, ME, OPPONENT = range(3)


def numbers(line: str) -> list[int]:
    return [int(word) for word in line.split()]


def main() -> None:
    np.random.seed(int(os.environ.get("SPARRING_SEED", "0")))  # noqa: NPY002
    agent = ExpanderAgent()
    _, height, _ = numbers(sys.stdin.readline())
    while line := sys.stdin.readline():
        turn, my_land, my_army, their_land, their_army = numbers(line)
        rows = [numbers(sys.stdin.readline()) for _ in range(3 * height)]
        kind, owner, army = np.split(np.array(rows), 3)
        observation = Observation(
            armies=army,
            generals=kind == GENERAL,
            cities=kind == CITY,
            mountains=kind == MOUNTAIN,
            neutral_cells=np.isin(kind, (PLAIN, CITY)) & (owner == NOBODY),
            owned_cells=owner == ME,
            opponent_cells=owner == OPPONENT,
            fog_cells=kind == FOG,
            structures_in_fog=kind == FOG_OBSTACLE,
            owned_land_count=my_land,
            owned_army_count=my_army,
            opponent_land_count=their_land,
            opponent_army_count=their_army,
            timestep=turn,
        )
        print(*agent.act(observation).tolist(), flush=True)


if __name__ == "__main__":
    main()
