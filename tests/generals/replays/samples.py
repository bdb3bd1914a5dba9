"""A small game, as the game's files spell it."""

import json

from sparring.games.generals.replays import lzstring

# A . B    A walks two tiles east with four, and takes B, who has sent five south.
# # c .
GAME = {
    "version": 15,
    "id": "tiny",
    "mapWidth": 3,
    "mapHeight": 2,
    "usernames": ["Zoë", "🙂 [b]"],
    "stars": [70, None],
    "cities": [4],
    "cityArmies": [40],
    "generals": [0, 2],
    "mountains": [3],
    "moves": [[0, 0, 1, 0, 10], [1, 2, 5, 0, 10], [0, 1, 2, 0, 11]],
    "afks": [],
    "teams": None,
}


def as_object(**changes):
    return json.dumps(GAME | changes, ensure_ascii=False).encode()


def as_gioreplay(**changes):
    game = GAME | changes
    keys = "index", "start", "end", "is50", "turn"
    moves = [dict(zip(keys, move, strict=True)) for move in game["moves"]]
    afks = [{"index": player, "turn": turn} for player, turn in game["afks"]]
    return as_object(**game | {"moves": moves, "afks": afks})


def as_array(*later_slots, **changes):
    return json.dumps([*(GAME | changes).values(), *later_slots], ensure_ascii=False).encode()


def as_gior(*later_slots, **changes):
    return lzstring.compress(as_array(*later_slots, **changes).decode())


def contents(replay):
    """All that a file says, in a form that can be compared."""
    scenario = {name: getattr(replay.scenario, name) for name in replay.scenario.__struct_fields__}
    return (
        {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in scenario.items()
        },
        (replay.id, list(replay.names), replay.stars, replay.title),
        (replay.moves.tolist(), replay.afks.tolist()),
        {key: value for key, value in replay.extras.items() if value != []},
    )
