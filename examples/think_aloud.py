"""Watch `planner` think: its reasons on the terminal, and a picture of each new kind of plan.

    python examples/think_aloud.py FOLDER [SEED]

A picture shows the planner's view. Yellow is where it believes the enemy general to be, the white
arrow is its plan, and the yellow arrow is the attack that it fears most.
"""

import sys
from pathlib import Path

from sparring import Seat
from sparring.games.generals import Board, generate
from sparring.games.generals.bots.partners.styles import Rusher
from sparring.games.generals.bots.planner import Planner
from sparring.games.generals.picture import draw


def main(folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    board, planner, rusher = Board(generate(seed)), Planner(), Rusher()
    planner.start(Seat(0, 2, seed))
    rusher.start(Seat(1, 2, seed))
    plan = None
    while not board.over and board.turn < 2000:
        view = board.view(0)
        move = planner.act(view)
        thought = planner.explain()
        if thought.plan != plan:
            plan = thought.plan
            print(f"{view.turn:4}  {thought.why}")
            picture = draw(view, heat=thought.belief, paths=[thought.route, thought.threat])
            picture.save(folder / f"{view.turn:04}-{plan}.png")
        board.step([move, rusher.act(board.view(1))])


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3 or not all(word.isdecimal() for word in sys.argv[2:]):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
