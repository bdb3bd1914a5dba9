"""Whist for two, a game with hidden hands. Try: sparring match examples/whist.py mcts random

Each player gets nine of 24 cards, and the rest stay unseen. Follow suit if you can. Spades are
trumps. Whoever takes a trick leads the next, and the most tricks win. A move is a card, as "QH".
"""

from random import Random

import numpy as np

import sparring

RANKS, SUITS = "9TJQKA", {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
DECK = [rank + suit for suit in SUITS for rank in RANKS]
TRUMPS, HAND = "S", 9


def playable(hand, led):
    return [card for card in hand if led and card[1] == led[1]] or list(hand)


def beats(card, led):
    return DECK.index(card) > DECK.index(led) if card[1] == led[1] else card[1] == TRUMPS


class WhistState(sparring.State):
    def __init__(self, hands, turn=0, led=None, tricks=(0, 0), played=(), voids=("", "")):
        self.hands = [sorted(hand, key=DECK.index) for hand in hands]
        self.turn, self.led, self.tricks, self.played = turn, led, list(tricks), list(played)
        self.voids = list(voids)  # For each seat, the suits that it has failed to follow.
        self.quitters = set()

    @property
    def to_move(self):
        return [self.turn] if self.hands[self.turn] and not self.quitters else []

    @property
    def outcome(self):
        if self.quitters:
            return sparring.Outcome.ranking("forfeit", [s not in self.quitters for s in (0, 1)])
        return None if self.to_move else sparring.Outcome.ranking("tricks", self.tricks)

    def view(self, seat):
        """Plain JSON, in lists of its own. Of the other hand it has only the size."""
        return {
            "seat": seat,
            "hand": list(self.hands[seat]),
            "other_hand": len(self.hands[1 - seat]),
            "turn": self.turn,
            "led": self.led,
            "tricks": list(self.tricks),
            "played": list(self.played),
            "voids": list(self.voids),
        }

    def play(self, moves):
        [card], seat, led = moves, self.turn, self.led
        if card not in playable(self.hands[seat], led):
            rule = "does not follow suit" if card in self.hands[seat] else "is not in the hand"
            raise sparring.IllegalMoveError(seat, f"{card} {rule}")
        self.hands[seat].remove(card)
        self.played.append(card)
        if led is None:
            self.led, self.turn = card, 1 - seat
            return
        if led[1] not in card[1] + self.voids[seat]:
            self.voids[seat] += led[1]
        self.led, self.turn = None, seat if beats(card, led) else 1 - seat
        self.tricks[self.turn] += 1

    def forfeit(self, seat):
        self.quitters.add(seat)


class WhistEncoder(sparring.Encoder):
    """Flags for the hand, the card led, the cards played and the other's voids; then the tricks."""

    shape, actions = (3 * len(DECK) + len(SUITS) + 2,), len(DECK)

    def observe(self, view):
        groups = view["hand"], [view["led"]], view["played"]
        cards = [card in group for group in groups for card in DECK]
        voids = [suit in view["voids"][1 - self.seat] for suit in SUITS]
        tricks = [view["tricks"][seat] / HAND for seat in (self.seat, 1 - self.seat)]
        return np.array(cards + voids + tricks, np.float32)

    def action(self, view, move):
        return DECK.index(move)

    def move(self, view, action):
        return DECK[action]


class Whist(sparring.Game):
    """Take more of the nine tricks than the other player."""

    name = "whist"
    rules_version = 1
    players = range(2, 3)
    encoder = WhistEncoder

    def setup(self, seed, players):
        cards = Random(seed).sample(DECK, 2 * HAND)
        return [cards[:HAND], cards[HAND:]]

    def start(self, position):
        return WhistState(position)

    def legal_moves(self, view):
        return playable(view["hand"], view["led"])

    def sample_state(self, view, rng):
        """Deal the other hand from the cards that it could still hold."""
        seen, voids = view["hand"] + view["played"], view["voids"][1 - view["seat"]]
        unseen = [card for card in DECK if card not in seen and card[1] not in voids]
        hands = [rng.sample(unseen, view["other_hand"])]
        hands.insert(view["seat"], view["hand"])
        public = {key: view[key] for key in ("turn", "led", "tricks", "played", "voids")}
        return WhistState(hands, **public)

    def grid(self, view):
        """From the top: the other's cards face down, the tricks with the card led, the hand."""
        seat = view["seat"]
        legal = self.legal_moves(view) if seat == view["turn"] else []

        def face(card):
            text, color = card[0] + SUITS[card[1]], "red" if card[1] in "DH" else "black"
            return sparring.Cell(text, color, "white", move=card if card in legal else None)

        tricks = sparring.Cell(f"{view['tricks'][seat]}:{view['tricks'][1 - seat]}")
        return [
            [sparring.Cell(background="navy")] * view["other_hand"],
            [tricks, face(view["led"]) if view["led"] else sparring.Cell()],
            [face(card) for card in view["hand"]],
        ]

    def move_from_json(self, data):
        if data not in DECK:
            raise sparring.MalformedMoveError(f'A move is a card such as "QH", not {data!r}.')
        return data
