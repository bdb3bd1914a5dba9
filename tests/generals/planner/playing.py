"""Having the planner play positions that are written as text."""

from sparring.core.contract import Seat
from sparring.games.generals.bots.planner import Planner
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import Modifier
from sparring.games.generals.text import parse


def planner(seat=0, players=2, seed=0, **options):
    bot = Planner(Planner.Options(**options))
    bot.start(Seat(seat, players, seed))
    return bot


class Duel:
    """The planner is player 0. There is no fog unless `modifiers` are given."""

    def __init__(
        self, text, *, turn=110, modifiers=(Modifier.CRYSTAL_CLEAR,), rules="classic", **options
    ):
        self.board = parse(text, turn=turn, modifiers=modifiers, rules=rules)
        self.bot = planner(players=self.board.players, **options)
        self.thoughts, self.moves = [], []

    def play(self, steps=1, *, march=()):
        """The enemy walks a stack along `march`, a list of (row, column)."""
        path = [self.tile(*place) for place in march]
        for step in range(steps):
            if not self.board.over:
                move = self.bot.act(self.board.view(0))
                assert move is None or self.board.offer(0, move)
                self.moves.append(move)
                self.thoughts.append(self.bot.explain())
                reply = Move(*path[step : step + 2]) if step + 1 < len(path) else None
                self.board.step([move, reply])
        return self

    def tile(self, row, column):
        return row * self.board.width + column

    @property
    def plans(self):
        return [thought.plan for thought in self.thoughts]


def play_out(board, bots, until):
    """Every move must be one that the rules accept."""
    while not board.over and board.turn < until:
        for seat, bot in enumerate(bots):
            move = bot.act(board.view(seat)) if bot else None
            assert move is None or board.offer(seat, move), (board.turn, seat, move)
        board.step()
    return board
