"""The duel: dodging, the ladder of profiles, the use of weapons, and speed on one core.

python benchmarks/duel.py [--only PART]...
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
from barrage import DISTANCE, damage_under_barrage, volley_at

import sparring
from sparring.games.duel.bots.brain.brain import Brain
from sparring.games.duel.bots.characters import Expert, Master, Novice, Regular
from sparring.games.duel.bots.profile import load_profile
from sparring.games.duel.engine import body
from sparring.games.duel.engine.world import World
from sparring.games.duel.messages import Began, Fired, Gone, Grabbed, Hit, Placed, Used
from sparring.games.duel.weapons import load_weapons

PAIRS = ("regular", "novice"), ("expert", "regular"), ("master", "expert")
PAIRS += (("master", "master:dodge=greedy"),)
GAME, SEED = sparring.load_game("duel"), 2026
FRAME = 1 / body.STEPS_PER_SECOND


def barrages() -> None:
    master = load_profile("master")
    for dodge in "none", "greedy", "search":
        taken = [damage_under_barrage(Brain(master, seed=s, dodge=dodge), s) for s in range(1000)]
        print(f"{dodge} takes {statistics.mean(taken):.2f} damage a barrage")


def ladder() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for pair in PAIRS:
            print(sparring.match("duel", *pair, games=100, seed=SEED, db=Path(folder, "runs.db")))


def play(
    bots: tuple[sparring.Bot, ...],
    seed: int,
    events: list | None = None,
    game: sparring.Game = GAME,
) -> tuple[float, sparring.Outcome]:
    """A whole match: its seconds of play, and its outcome. `events` gets those of seat 0."""
    state = game.start(game.setup(seed, 2))
    for seat, bot in enumerate(bots):
        bot.start(sparring.Seat(seat, 2, 2 * seed + seat))
    while state.to_move:
        views = [state.view(seat) for seat in state.to_move]
        if events is not None:
            events += views[0].events
        state.play([bot.act(view) for bot, view in zip(bots, views, strict=True)])
    return views[0].time, state.outcome


def masters() -> None:
    """Single rounds between equals, who must not stalemate."""
    options, ends = {"rounds": 1, "emotes": False}, []
    game, bots = sparring.load_game("duel", options), (Master(), Master())
    for seed in range(SEED, SEED + 100):
        ends.append(play(bots, seed, game=game))
    knockouts = sum(outcome.reason == "knockout" for _, outcome in ends)
    seconds = sum(seconds for seconds, _ in ends)
    damage = sum(stats["damage_dealt"] for _, outcome in ends for stats in outcome.stats)
    print(f"{knockouts} of {len(ends)} rounds between masters end in a knockout.", end=" ")
    print(f"A round takes {seconds / len(ends):.0f} s.", end=" ")
    print(f"Each deals {60 * damage / 2 / seconds:.1f} damage a minute.")


def weapons() -> None:
    """A shield is used when it stops a shot."""
    bots, tally = (Novice(), Regular(), Expert(), Master()), Counter()
    for seed in range(30):
        events, names = [], {}
        play(bots[seed % 3 :][:2], seed, events)
        for event in events:
            match event:
                case Grabbed() | Fired() | Placed():
                    names[event.id] = event.weapon
                    tally[event.weapon, "grabbed"] += isinstance(event, Grabbed)
                case Used() | Gone(cause="thrown"):
                    tally[names[event.id], "used" if isinstance(event, Used) else "thrown"] += 1
                case Hit():
                    tally[names[event.id], "hits"] += 1
    for weapon in load_weapons():
        counts = (
            f"{tally[weapon.name, what]} {what}" for what in ("grabbed", "used", "thrown", "hits")
        )
        print(f"{weapon.name}:", ", ".join(counts))


def speed() -> None:
    """Both are measured against the clock that a game would run on."""
    brain, world, rng, times = Master().brain, World(DISTANCE), Random(1), []
    guns = [weapon for weapon in load_weapons() if weapon.damage]
    target, gunner = world.duellists
    target.events.insert(0, Began(0.0, distance=DISTANCE))
    while world.time < 120:
        while len(world.shots) < 50:
            for shot in volley_at(world, rng.choice(guns), rng):
                world.launch(gunner.seat, shot, toughness=0)
        if world.steps % body.STEPS_PER_SECOND == 0:
            world.spawn(target.seat, rng.choice(guns), (rng.uniform(-0.5, 0.5), 1.4, -0.5))
        began = time.thread_time()
        commands = brain.think(world.time, target.events)
        times.append(time.thread_time() - began)
        target.health = 1000
        target.events.clear()
        gunner.events.clear()
        world.apply(target.seat, commands)
        world.advance()
    slow = np.percentile(times, 99)
    print(
        f"armed, with 50 shots in flight, 99% of decisions take {1000 * slow:.2f} ms or less,",
        end=" ",
    )
    print(f"which is {slow / FRAME:.3f} of a frame")
    bots, began = (Master(), Expert()), time.process_time()
    played = sum(play(bots, seed)[0] for seed in range(10))
    print(f"master against expert: {played / (time.process_time() - began):.0f}× real time")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (barrages, ladder, masters, weapons, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    for name in parser.parse_args().only or parts:
        parts[name]()
