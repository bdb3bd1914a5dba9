"""What a stand-in server says in a game, on a map of four tiles."""

FOG = -3


async def begin(site, names=("me", "you"), *surplus):
    await site.expect("join_private")
    start = {"playerIndex": 0, "usernames": [*names], "replay_id": "abc", "chat_room": "game_1"}
    await site.say("game_start", start, *surplus)


def update(turn, *, settled=10**6, players=2, dead=(), **changes):
    """A map of four tiles in a row. The scores are in leaderboard order, which is backwards."""
    scores = [
        {"i": i, "total": 10 * (i + 1), "tiles": i + 1, "dead": i in dead} for i in range(players)
    ]
    return {
        "turn": turn,
        "map_diff": [0, 10, 4, 1, 5, 0, 0, 0, 0, -1, FOG, FOG],
        "cities_diff": [0, 0],
        "generals": [0] + [-1] * (players - 1),
        "scores": scores[::-1],
        "attackIndex": settled,
    } | changes


async def play(site, *updates):
    for each in updates:
        await site.say("game_update", each)
        await site.expect("attack")


async def win(site, client):
    await site.say("game_won")
    await site.say("game_over")
    return await client.done()
