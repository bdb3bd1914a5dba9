"""The generals.io kit: how long each tool takes, and how strong a short bot on it is.

python benchmarks/kit.py [speed] [tactician]
"""

import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from planner import play

from sparring import Seat
from sparring.games.generals import Board, View, generate
from sparring.games.generals.bots.partners.styles import CityTaker, Expander
from sparring.games.generals.kit import Kit

TACTICIAN = str(Path(__file__).parents[1] / "examples" / "tactician.py")


def python_distances(view: View, source: int) -> dict[int, int]:
    """The peer: the breadth-first search that a bot would otherwise begin with."""
    owner, width = view.owner.ravel().tolist(), view.width
    steps, queue = {source: 0}, deque([source])
    while queue:
        tile = queue.popleft()
        column = tile % width
        for near in (tile - width, tile + width, tile - (column > 0), tile + (column < width - 1)):
            passable = 0 <= near < len(owner) and owner[near] not in (-2, -4)
            if passable and near not in steps:
                steps[near] = steps[tile] + 1
                queue.append(near)
    return steps


TOOLS: dict[str, Callable[[Kit, View], object]] = {
    "update": lambda kit, view: kit.update(view),
    "plain Python's distances": lambda kit, view: python_distances(view, kit.home),
    "distances": lambda kit, _: kit.distances(kit.home),
    "path": lambda kit, _: kit.path(kit.home, kit.likely_general),
    "gather, 25 moves": lambda kit, _: kit.gather(kit.home, 25),
    "captures": lambda kit, _: kit.captures(),
    "expand": lambda kit, _: kit.expand(),
    "threat": lambda kit, _: kit.threat(),
    "kill": lambda kit, _: kit.kill(),
    "opening": lambda kit, _: kit.opening(),
}


def speed() -> None:
    """On each view of games between two partners. The first game only warms up."""
    times = defaultdict(list)
    for seed in range(21):
        board, bots, kit = Board(generate(seed)), (Expander(), CityTaker()), Kit(seed)
        for index, bot in enumerate(bots):
            bot.start(Seat(index, 2, seed))
        while not board.over and board.turn < 600:
            view = board.view(0)
            for name, tool in TOOLS.items():
                began = time.thread_time()
                tool(kit, view)
                if seed and (name != "opening" or view.turn < 50):
                    times[name].append(time.thread_time() - began)
            board.step([bot.act(board.view(index)) for index, bot in enumerate(bots)])
    peer = fmean(times["plain Python's distances"])
    for name, each in times.items():
        print(f"{name}: {1e6 * fmean(each):.0f} µs, {fmean(each) / peer:.2f} of the peer")


def tactician() -> None:
    for opponent in "expander", "rusher":
        play(TACTICIAN, opponent)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "tactician"):
        {"speed": speed, "tactician": tactician}[part]()
