"""For each parser: a sound sample, a way to damage it, and a use of whatever is accepted."""

import itertools
import json
import zlib
from pathlib import Path
from random import Random

import numpy as np

import sparring
from sparring import neat
from sparring.arena.bots.programs import _fields
from sparring.core.records import encode
from sparring.games.connect4 import Position, Solver
from sparring.games.connect4.solver.position_files import positions_in
from sparring.games.duel.bots.brain.brain import Brain
from sparring.games.duel.bots.characters import Master
from sparring.games.duel.bots.profile import load_profile
from sparring.games.duel.online.server import Session
from sparring.games.generals import Board, generate, wire
from sparring.games.generals.replays import boards, lzstring
from sparring.games.generals.replays.formats import decode
from tests.fuzz.mutations import of_bytes, of_json
from tests.generals.replays import samples

FROZEN = Path(__file__).parents[1] / "promises/formats-1"


def stored(data):
    Path("input").write_bytes(data)
    return "input"


def play_replay(data):
    for board in itertools.islice(boards(decode(data)), 40):
        board.view(0)


def lz_string():
    return samples.as_gior(), of_bytes, lambda data: lzstring.decompress(data, 1 << 20)


def replay():
    return samples.as_gioreplay(afks=[[1, 11]]), of_json, play_replay


def gior():
    def use(data):
        play_replay(lzstring.compress(data.decode(errors="replace")))

    return samples.as_array(), of_json, use


def diff():
    view = Board(generate(1, width=6, height=6)).view(0)
    old, rest = wire.to_flat(view), wire.to_json(view)

    def use(data):
        wire.from_flat(wire.patch(old, _fields(data).get("diff")), **rest).legal_moves()

    new = [*old[:9], 5, 6, *old[11:40], 0, *old[41:]]
    return encode({"diff": wire.diff(old, new)}), of_json, use


def bot_line(name, move):
    game = sparring.load_game(name)
    position = game.setup(1, game.players[0])

    def use(data):
        state = game.start(position)
        state.play([game.move_from_json(_fields(data).get("move"))] * len(state.to_move))

    return lambda: (encode({"step": 0, "move": move}), of_json, use)


def move_list():
    def use(data):
        for _, moves in positions_in(data, 7):
            Position(moves).legal_moves()

    return b'moves,score\n4453,-2\r\n\r\n"1, 2, 3",0\n226744515337\n', of_bytes, use


def genome():
    nodes = [neat.Node(2), neat.Node(3, 0.5, "relu"), neat.Node(4, 1, "tanh")]
    ends = (0, 3, False), (1, 4, False), (3, 4, False), (4, 2, False), (2, 3, True)
    links = [neat.Link(a, b, 0.5, recurrent=back) for a, b, back in ends]
    neat.Genome(2, 1, nodes, links).save("input")

    def use(data):
        net = neat.Genome.load(stored(data)).compile()
        net.activate(np.ones(len(net.inputs)))

    return Path("input").read_bytes(), of_json, use


def evolution():
    def use(data):
        population = neat.Run.load(stored(data)).population
        if population.settings.population < 1000:  # More is slow, but no fault.
            population.breed(np.arange(len(population))).genomes[0].compile()

    return (FROZEN / "snake/checkpoint.json").read_bytes(), of_json, use


def book():
    def damage(data, rng):
        body = of_bytes(data[:-4], rng)
        return body + zlib.crc32(body).to_bytes(4, "little")

    def use(data):
        Solver(book=stored(data), table=16).column_scores(Position("23", 4, 4))

    return (FROZEN / "small.book").read_bytes(), damage, use


def profile():
    def use(data):
        Brain(load_profile(stored(data))).think(0, [])

    return b'reaction = 0.3\nspeed = 1\nemotes = ["wave"]\n[taste]\norb = 2\n', of_bytes, use


def duel_request():
    """One event of each kind from a real match, and then time for the bot to act on them."""
    game, bot, rng = sparring.load_game("duel", {"emotes": False}), Master(), Random(1)
    state, events = game.start(game.setup(1, 2)), {}
    while state.to_move and len(events) < 7:
        views = [state.view(seat) for seat in state.to_move]
        events = {type(event): event for event in views[0].events} | events
        state.play([bot.act(views[0]), game.random_move(views[1], rng)])
    sample = {"time": views[0].time, "events": sorted(events.values(), key=lambda e: e.time)}

    def use(data):
        conversation = Session(bot, 1)
        if "error" in (reply := conversation.answer(data)):
            raise sparring.SparringError(reply["error"])
        for later in 0.3, 0.6:
            encode(conversation.answer(json.dumps({"time": reply["time"] + later, "debug": True})))

    return encode(sample), of_json, use


REACH = {"type": "reach", "time": 0, "hand": "left", "position": [0, 1, 0], "at": [0, 1, -5]}
TARGETS = {
    each.__name__: each
    for each in (lz_string, replay, gior, diff, move_list, genome, evolution, book, profile)
} | {
    "duel_request": duel_request,
    "generals_line": bot_line("generals", [20, 21, 0]),
    "connect4_line": bot_line("connect4", 4),
    "snake_line": bot_line("snake", "U"),
    "duel_line": bot_line("duel", [REACH, {"type": "grab", "time": 0, "hand": "left", "id": 1}]),
}
