"""`sparring generals puzzles` and `sparring generals mine-puzzles`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sparring.cli import flags
from sparring.cli.inputs import game_files
from sparring.core import outputs
from sparring.core.errors import SparringError, UsageError, unknown
from sparring.core.paths import expanded
from sparring.core.text import counted, one_line, printable


class Half(StrEnum):
    PRACTICE = "practice"
    HELD_OUT = "held-out"


class Kind(StrEnum):
    KILL = "kill"
    DEFENCE = "defence"


def puzzles(
    bot: flags.Bot,
    half: Annotated[
        Half, Option(help="The half of the suite. Tune on practice, and report on held-out.")
    ] = Half.PRACTICE,
    kind: Annotated[Kind | None, Option(help="Play only this kind of puzzle.")] = None,
    count: Annotated[
        int | None, Option(min=1, metavar="N", help="Only the first N of each kind.")
    ] = None,
    only: Annotated[
        str | None, Option("--puzzle", metavar="ID", help="Only this puzzle, shown move by move.")
    ] = None,
    failed: Annotated[bool, Option("--failed", help="List the failed puzzles.")] = False,
    show: Annotated[
        int, Option(min=0, metavar="N", help="Print the boards of the first N failed ones.")
    ] = 0,
    suite: Annotated[
        Path | None, Option(metavar="FILE", help="A file made by mine-puzzles.")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="A seed for the bot's own randomness.")] = 0,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
) -> None:
    """Test a bot on real positions: forced kills, and checks that can be answered.

    Example: sparring generals puzzles mybot.py --kind kill --show 3
    """
    from sparring.arena.bots.specs import parse_bot
    from sparring.arena.pool import open_pool
    from sparring.core.console import plain_console, print_table
    from sparring.core.progress import tracked
    from sparring.games.generals.game import Generals
    from sparring.games.generals.learn.datasets import provenance
    from sparring.games.generals.puzzles import reports
    from sparring.games.generals.puzzles.runner import run_puzzles
    from sparring.games.generals.puzzles.suite import load

    known = load(suite)
    if only is None:
        kinds = [kind] if kind else list(Kind)
        groups = ([p for p in known if p.half == half and p.kind == one] for one in kinds)
        chosen = [puzzle for group in groups for puzzle in group[:count]]
    elif not (chosen := [puzzle for puzzle in known if puzzle.id == only]):
        raise unknown("puzzle", only, [puzzle.id for puzzle in known])
    if not chosen:
        raise UsageError(f"There are no such puzzles in the {half} half.")
    with open_pool(workers) as pool:
        attempts = tracked(run_puzzles(bot, chosen, pool, seed), "Puzzles", len(chosen))
        results = list(zip(chosen, attempts, strict=True))

    title, training = f"{one_line(bot)} on the {chosen[0].half} half", None
    if chosen[0].half == "held-out":
        verdict = provenance.on_puzzles(parse_bot(Generals(), bot), chosen)
        title, training = f"{title}\n{verdict.remark}", verdict._asdict()
    if as_json:
        about = {"bot": bot, "half": chosen[0].half, "training": training}
        print(json.dumps(about | reports.scores(results)))
        return
    failures = [result for result in results if not result[1].solved]
    print(f"{title}\n")
    print_table(plain_console(), reports.table(results))
    if faulty := [result for result in results if result[1].fault]:
        print(f"\n{counted(len(faulty), 'fault')}. The first: {reports.verdict(*faulty[0])}")
    if failed and failures:
        print("", *(reports.verdict(*result) for result in failures), sep="\n")
    for result in results if only else failures[:show]:
        print(printable(f"\n{reports.transcript(*result)}"))


def mine_puzzles(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Replays of 1v1 games.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the suite.")],
    count: Annotated[
        int, Option(min=1, metavar="N", help="At most this many of each kind in each half.")
    ] = 500,
    workers: flags.Workers = None,
    force: flags.Force = False,
) -> None:
    """Build a puzzle suite from replays.

    Example: sparring generals mine-puzzles replays/ --out suite.xz
    """
    from sparring.arena.pool import open_pool
    from sparring.core.progress import tracked
    from sparring.games.generals.puzzles import mining, suite
    from sparring.games.generals.replays import read

    out, files = expanded(out), game_files(paths)

    def is_mined_from_them(path: Path) -> bool:
        missing = {puzzle.game.id for puzzle in suite.load(path)}
        if not any(map(outputs.is_stream, files)):  # A pipe can be read only once.
            for game in read(*paths, on_error=lambda _: None):
                missing.discard(game.id)
                if not missing:
                    return True
        return False

    outputs.Outputs(force, files).claim(out, is_mined_from_them)
    refused: list[SparringError] = []
    games = filter(mining.reserved, read(*paths, on_error=refused.append))
    with open_pool(workers) as pool:
        mined = tracked(pool.map(mining.mine, games), "Games", None)
        found = {(puzzle.kind, puzzle.game.id): puzzle for batch in mined for puzzle in batch}
    for error in refused:
        print(one_line(str(error)), file=sys.stderr)
    if not found:
        raise SparringError("No puzzle was found. Only one plain 1v1 game in four is searched.")
    chosen = mining.choose(found.values(), count)
    with outputs.saved_often(out) as path:
        suite.save(chosen, path)
    told = f"Saved {len(chosen):,} of {counted(len(found), 'puzzle')} in {out}."
    print(one_line(told), file=outputs.messages(out))
    if refused:
        raise SparringError(f"{counted(len(refused), 'file')} could not be read.")
