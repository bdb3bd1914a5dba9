"""Games that a net learns in a second. Each test gets this as a user's file."""

import numpy as np

import sparring


class RaceState(sparring.State):
    def __init__(self, left, turn):
        self.left, self.turn, self.losers = left, turn, set()

    to_move = property(lambda self: [] if self.losers else [self.turn])

    @property
    def outcome(self):
        points = [seat not in self.losers for seat in (0, 1)]
        return sparring.Outcome.ranking("race", points) if self.losers else None

    def view(self, seat):
        return [self.left, self.turn]

    def play(self, moves):
        if moves[0] > self.left:
            raise sparring.IllegalMoveError(self.turn, "too many")
        self.left, self.turn = self.left - moves[0], 1 - self.turn
        if not self.left:
            self.losers.add(self.turn)

    def forfeit(self, seat):
        self.losers.add(seat)


class RaceEncoder(sparring.Encoder):
    shape, actions = (12,), 3

    def observe(self, view):
        return np.eye(12, dtype=np.float32)[view[0]]

    def action(self, view, move):
        return move - 1

    def move(self, view, action):
        return action + 1


class Race(sparring.Game):
    """Take 1 to 3 in turn, and take the last. Perfect play leaves a multiple of 4."""

    name, rules_version, players, encoder = "race", 1, range(2, 3), RaceEncoder

    def setup(self, seed, players):
        return 5 + seed % 7

    def start(self, position):
        return RaceState(position, 0)

    def legal_moves(self, view):
        return [take for take in (1, 2, 3) if take <= view[0]]

    def sample_state(self, view, rng):
        return RaceState(*view)

    def move_from_json(self, data):
        return int(data)


class EchoState(sparring.State):
    def __init__(self, digits, players):
        self.digits, self.step, self.points = digits, 0, [0] * players

    to_move = property(lambda self: range(len(self.points) * (self.step < len(self.digits))))

    @property
    def outcome(self):
        if self.to_move:
            return None
        ranked = sparring.Outcome.ranking("over", self.points)
        stats = tuple({"points": points} for points in self.points)
        return sparring.Outcome("over", ranked.scores, ranked.places, stats)

    def view(self, seat):
        shown = self.digits[self.step] if self.to_move else 0
        return {"digit": shown, "step": self.step, "points": self.points[seat]}

    def play(self, moves):
        for seat, move in enumerate(moves):
            self.points[seat] += self.step % 2 and move == self.digits[self.step - 1]
        self.step += 1

    def forfeit(self, seat):
        self.points[seat], self.step = -1, len(self.digits)


class EchoEncoder(sparring.Encoder):
    """It has a memory, steps with no decision, rewards, actions in two parts, and a critic."""

    shape, action_parts, actions = (6,), (2, 3), 5
    remembered = rewarded = 0

    def decides(self, view):
        return view["step"] % 2 == 1

    def skip(self, view):
        self.remembered = view["digit"]
        return 0

    def observe(self, view):
        return np.eye(6, dtype=np.float32)[self.remembered]

    def action(self, view, move):
        return divmod(move, 3)

    def move(self, view, action):
        return 3 * action[0] + action[1]

    def reward(self, view, outcome):
        earned, self.rewarded = view["points"] - self.rewarded, view["points"]
        return earned

    def critic_features(self, state):
        return np.array([state.step], np.float32)


class Echo(sparring.Game):
    """All at once, in every second step, name the digit that was shown in the step before."""

    name, rules_version, players, encoder = "echo", 1, range(1, 4), EchoEncoder
    measure = "points"

    def setup(self, seed, players):
        return [np.random.default_rng(seed).integers(6, size=8).tolist(), players]

    def start(self, position):
        return EchoState(*position)

    def legal_moves(self, view):
        return range(6)

    def move_from_json(self, data):
        return int(data)
