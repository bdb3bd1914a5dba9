"""A user's game: add 1, 2 or 3 in turn, and be the first to reach 21. A total of 4n + 1 loses."""

import sparring


class RaceState(sparring.State):
    def __init__(self, total, turn):
        self.total, self.turn, self.losers = total, turn, set()

    @property
    def to_move(self):
        return [] if self.losers else [self.turn]

    @property
    def outcome(self):
        points = [seat not in self.losers for seat in (0, 1)]
        return sparring.Outcome.ranking("race", points) if self.losers else None

    def view(self, seat):
        return {"turn": self.turn, "total": self.total}

    def play(self, moves):
        self.total, self.turn = self.total + moves[0], 1 - self.turn
        if self.total >= 21:
            self.losers.add(self.turn)

    def forfeit(self, seat):
        self.losers.add(seat)


class Race(sparring.Game):
    name = "race"
    rules_version = 1
    players = range(2, 3)

    def setup(self, seed, players):
        return 0

    def start(self, position):
        return RaceState(position, turn=0)

    def move_from_json(self, data):
        if data not in (1, 2, 3):
            raise sparring.MalformedMoveError("A move is 1, 2 or 3.")
        return data

    def legal_moves(self, view):
        return [1, 2, 3]

    def sample_state(self, view, rng):
        return RaceState(view["total"], view["turn"])
