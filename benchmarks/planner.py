"""How strong `planner` is, on seeds that no training or tuning has used.

    python benchmarks/planner.py [PART...] [--maps REPLAYS]

With no part it runs them all. `land` plays on the maps of `--maps` if it is given.
"""

import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import fmean

import release

import sparring
from sparring.arena.runs.store import Store

SEED = 20_270_101
PARTNERS = "rusher", "turtle", "expander", "citytaker"
LONG = 700
"""Half-turns, after which a game counts as long."""


def play(*bots: str, games: int = 400, **options: object) -> sparring.Summary:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "runs.db")
        summary = sparring.match(
            "generals", *bots, games=games, seed=SEED, options=options, db=db, progress=False
        )
        with Store(db) as store:
            long = [each for each in store.results(summary.run) if each.steps > LONG]
    ours, duel = summary.bots[0], summary.head_to_head
    line = f"{ours.name} v {', '.join(each.name for each in summary.bots[1:])} {options or ''}: "
    line += f"+{ours.wins} ={ours.draws} -{ours.losses}, {ours.faults} faults, "
    line += f"{ours.stats['discarded']:g} discarded, "
    line += f"{ours.ms_per_move:.2f} ms a move to {summary.bots[-1].ms_per_move:.2f}, "
    line += f"slowest {ours.slowest_ms:.0f} ms"
    if duel and long:
        score = fmean(each.outcome.scores[each.bots.index(0)] for each in long)
        line += f", {score:.1%} of {len(long)} long games"
    print(line + (f", Elo {duel.elo}" if duel else ""), flush=True)
    return summary


def pool(_: Namespace) -> None:
    for opponent in "random", "metrics", *PARTNERS, "builder":
        play("planner", opponent)


def nets(_: Namespace) -> None:
    for opponent in "resnet", "neural":
        play("planner", opponent, games=100)


def ranker(_: Namespace) -> None:
    play("planner", "planner:instinct=0", games=200)


def crowd(_: Namespace) -> None:
    play("planner", *["metrics"] * 7)
    play("planner", *PARTNERS)


def competition(_: Namespace) -> None:
    for opponent in PARTNERS:
        play("planner", opponent, rules="competition")


def search(_: Namespace) -> None:
    for fewer, more in (0, 100), (100, 2000):
        play(f"planner:nodes={more}", f"planner:nodes={fewer}", games=1000)


def released(_: Namespace) -> None:
    old = release.bot("planner")
    play("planner", old)
    play("planner", "planner", old, old, teams="1,1,2,2")


def red_team(_: Namespace) -> None:
    budget = "--attacker rusher --attacker expander --population 12 --pairs 3 --generations 4"
    with tempfile.TemporaryDirectory() as folder:
        words = "-m", "sparring", "generals", "train", "red-team", folder, "planner"
        flags = *budget.split(), "--games", "400", "--seed", str(SEED)
        subprocess.run([sys.executable, *words, *flags], check=True)


def levels(_: Namespace) -> None:
    for level in range(2, 6):
        play(f"planner:level={level}", f"planner:level={level - 1}", games=100)


def land(arguments: Namespace) -> None:
    where = {"maps": arguments.maps} if arguments.maps else {}
    for opponent, games, last in (("random", 2000, 50), ("planner", 400, 200)):
        stats = play("planner", opponent, games=games, max_turns=last + 1, **where).bots[0].stats
        print({name: round(mean, 2) for name, mean in stats.items() if name.startswith("land_at")})


def large(_: Namespace) -> None:
    play("planner", "expander", games=12, width=50, height=50)


def main() -> None:
    every = pool, nets, ranker, search, crowd, competition, released, red_team, levels, land, large
    parts = {part.__name__: part for part in every}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--maps")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part {min(unknown)!r}")
    for name in arguments.parts or parts:
        parts[name](arguments)


if __name__ == "__main__":
    main()
