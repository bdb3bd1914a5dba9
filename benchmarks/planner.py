"""How strong `planner` is, on seeds that no training or tuning has used.

    python benchmarks/planner.py [PART...] [--maps REPLAYS]

With no part it runs them all. `land` plays on the maps of `--maps` if it is given.
"""

import argparse
import tempfile
from pathlib import Path

import sparring

SEED = 20_261_225
POOL = "random", "metrics", "rusher", "turtle", "expander", "citytaker"


def play(*bots: str, games: int = 400, **options: object) -> sparring.Summary:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "runs.db")
        summary = sparring.match(
            "generals", *bots, games=games, seed=SEED, options=options, db=db, progress=False
        )
    ours, duel = summary.bots[0], summary.head_to_head
    line = f"{bots[0]} v {', '.join(bots[1:])} {options or ''}: "
    line += f"+{ours.wins} ={ours.draws} -{ours.losses}, {ours.faults} faults, "
    line += f"{ours.stats['discarded']:g} discarded, "
    line += f"{ours.ms_per_move:.2f} ms a move, slowest {ours.slowest_ms:.0f} ms"
    print(line + (f", Elo {duel.elo}" if duel else ""), flush=True)
    return summary


def pool(_: object) -> None:
    for opponent in POOL:
        play("planner", opponent)


def nets(_: object) -> None:
    for opponent in "resnet", "neural":
        play("planner", opponent, games=100)


def ranker(_: object) -> None:
    play("planner", "planner:instinct=0", games=200)


def crowd(_: object) -> None:
    play("planner", *["metrics"] * 7)
    play("planner", "planner", "metrics", "metrics", games=100, teams="1,1,2,2")


def levels(_: object) -> None:
    for level in range(2, 6):
        play(f"planner:level={level}", f"planner:level={level - 1}", games=100)


def land(maps: str | None) -> None:
    where = {"maps": maps} if maps else {}
    for opponent, games, last in (("random", 2000, 50), ("planner", 400, 200)):
        stats = play("planner", opponent, games=games, max_turns=last + 1, **where).bots[0].stats
        print({name: round(mean, 2) for name, mean in stats.items() if name.startswith("land_at")})


def large(_: object) -> None:
    play("planner", "expander", games=12, width=50, height=50)


def main() -> None:
    parts = {part.__name__: part for part in (pool, nets, ranker, crowd, levels, land, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--maps")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part {min(unknown)!r}")
    for name in arguments.parts or parts:
        parts[name](arguments.maps)


if __name__ == "__main__":
    main()
