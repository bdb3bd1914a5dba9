"""Red teaming: tune opponents against one bot, then sort the games that it loses by cause."""

import functools
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from sparring.arena.bots.specs import parse_bot
from sparring.arena.pairings import Pairing, play_pairings
from sparring.arena.tuning.parameters import find_parameters
from sparring.arena.tuning.resuming import tuner_at
from sparring.arena.tuning.state import Settings
from sparring.arena.tuning.tuner import Tuner
from sparring.arena.workers.pools import Pool
from sparring.core.errors import UsageError
from sparring.core.files import make_folder, replacing
from sparring.core.formats import json_text
from sparring.core.outcome import Json
from sparring.core.outputs import Outputs, check_is_folder, is_plot
from sparring.core.registry import load_game
from sparring.core.seeds import derive
from sparring.core.text import one_line
from sparring.games.generals.learn.evaluation import play
from sparring.games.generals.replays import read
from sparring.games.generals.review.causes import CAUSES, diagnose
from sparring.games.generals.review.history import History
from sparring.learn.harness import curves
from sparring.learn.harness.curves import Curves
from sparring.learn.harness.logger import Logger
from sparring.learn.harness.process import run_lock

GAME, VERSION = "generals", 1
PARTNERS = ("rusher", "turtle", "expander", "citytaker")
_KIND = "red team"
_SIGMA = 0.25  # Wider than for tuning: an exploit is seldom next to the defaults.


@dataclass(frozen=True, kw_only=True)
class Config:
    target: str
    attackers: Sequence[str] = PARTNERS
    generations: float = 10
    """For each attacker, over all runs."""
    minutes: float = math.inf
    """For this run's search."""
    population: int = 16
    pairs: int = 4
    games: int = 100
    """For each attacker in the final test, tuned and untuned."""
    seed: int = 0
    options: Mapping[str, str] = field(default_factory=dict)


def red_team(
    folder: Path, config: Config, pool: Pool, outputs: Outputs | None = None
) -> dict[str, Json]:
    """The report, which is also kept in `folder`, beside the searches and the lost games."""
    parse_bot(load_game(GAME, config.options), config.target)
    attackers, outputs = dict.fromkeys(config.attackers), outputs or Outputs()
    with run_lock(folder):
        tuners = {
            bot: _tuner(folder, at, bot, config, pool, outputs) for at, bot in enumerate(attackers)
        }
        _claim(folder, config.target, outputs)
        history = Curves(kind=_KIND, step=min(len(t.generations) for t in tuners.values()))
        for bot, tuner in tuners.items():
            if done := tuner.generations[: history.step]:
                history.curves[bot] = list(enumerate((g.against[config.target] for g in done), 1))
        logger = Logger(folder, history)
        try:
            _search(tuners, config, pool, logger, history)
            logger.note("Testing the attackers on new maps.")
        finally:
            logger.close()
        report = _test(folder, {bot: tuner.bot for bot, tuner in tuners.items()}, config, pool)
        with replacing(folder / "report.json") as file:
            file.write(msgspec.json.format(msgspec.json.encode(report)) + b"\n")
    return report


def _claim(folder: Path, target: str, outputs: Outputs) -> None:
    """All but the searches."""

    def is_its_report(path: Path) -> bool:
        try:
            report = msgspec.json.decode(json_text(path.read_bytes()), type=dict[str, Json])
        except (msgspec.DecodeError, ValueError):
            return False
        return report.get("target") == target and "attackers" in report

    outputs.claim(folder / "report.json", is_its_report)
    drawn = outputs.claim(folder / "curves.json", lambda path: curves.read(path).kind == _KIND)
    outputs.claim(folder / "curves.png", lambda path: drawn and is_plot(path))
    check_is_folder(folder / "lost")
    for lost in _lost_files(folder / "lost"):
        outputs.claim(lost, lambda path: target in next(read(path)).names)


def _lost_files(folder: Path) -> list[Path]:
    return [path for cause in CAUSES for path in folder.glob(f"{cause}-[0-9]*.gior")]


def _tuner(
    folder: Path, number: int, bot: str, config: Config, pool: Pool, outputs: Outputs
) -> Tuner:
    """It may move every numeric option, the whole numbers too."""
    spec = parse_bot(load_game(GAME, config.options), bot)
    [parameters] = pool.map(functools.partial(find_parameters, GAME), [spec])
    if not parameters:
        raise UsageError(f"{spec.name} has no numeric options to search among.")
    settings = Settings(
        game=GAME,
        bot=bot,
        against=(config.target,),
        only=tuple(sorted(parameter.name for parameter in parameters)),
        sigma=_SIGMA,
        population=config.population,
        pairs=config.pairs,
        seed=config.seed,
        options=dict(config.options),
    )
    return tuner_at(folder / f"search-{number + 1}.json", settings, outputs)


def _search(
    tuners: Mapping[str, Tuner], config: Config, pool: Pool, logger: Logger, history: Curves
) -> None:
    """The attackers take turns, a generation each."""
    runs, began = {bot: tuner.run(pool) for bot, tuner in tuners.items()}, time.monotonic()
    while history.step < config.generations and history.seconds < 60 * config.minutes:
        history.step += 1
        scores = {}
        for bot, tuner in tuners.items():
            if len(tuner.generations) < history.step:
                next(runs[bot])
            scores[bot] = tuner.generations[history.step - 1].against[config.target]
        history.seconds = time.monotonic() - began
        spent = history.step / config.generations, history.seconds / 60 / config.minutes
        history.progress = min(1, max(spent))
        logger.record(scores)
        logger.write(picture=True)
        told = ", ".join(f"{one_line(bot)} {score:.1%}" for bot, score in scores.items())
        logger.note(f"Generation {history.step}: {told}")
        logger.show()


def _test(folder: Path, tuned: Mapping[str, str], config: Config, pool: Pool) -> dict[str, Json]:
    """On maps that the search never saw. Each score is the attacker's."""
    bots = list(dict.fromkeys([*tuned, *tuned.values()]))
    played = play_pairings(
        GAME,
        [(bot, config.target) for bot in bots],
        games=config.games,
        seed=derive(config.seed, "red team test"),
        pool=pool,
        options=config.options,
        records=True,
    )
    pairings = dict(zip(bots, played, strict=True))
    attackers = [
        {
            "attacker": bot,
            "tuned": found,
            "before": play.result(pairings[bot]),
            "after": play.result(pairings[found]),
        }
        for bot, found in tuned.items()
    ]
    attackers.sort(key=lambda each: -each["after"]["score"])  # type: ignore[index]
    names = {found: bot for bot, found in tuned.items()}
    lost = _lost_games(folder / "lost", pairings, names, config)
    counts = {cause: sum(game["cause"] == cause for game in lost) for cause in CAUSES}
    return {
        "version": VERSION,
        "target": config.target,
        "games": len(bots) * config.games,
        "attackers": attackers,
        "causes": {c: n for c, n in sorted(counts.items(), key=lambda each: -each[1]) if n},
        "lost": lost,
    }


def _lost_games(
    folder: Path, pairings: Mapping[str, Pairing], names: Mapping[str, str], config: Config
) -> list[dict[str, Json]]:
    """Each is saved as a replay, in place of those of an earlier test."""
    game, lost = load_game(GAME, config.options), list[dict[str, Json]]()
    make_folder(folder)
    for stale in _lost_files(folder):
        stale.unlink()
    for bot, pairing in pairings.items():
        name = f"{names[bot]}, tuned" if names.get(bot, bot) != bot else bot
        for record, seat in play.own_games(pairing):
            if record.outcome.scores[seat] == 1:
                loss = diagnose(History(record, 1 - seat))
                path = folder / f"{loss.cause}-{len(lost) + 1}.gior"
                seats = (config.target, name) if seat else (name, config.target)
                game.export(record, seats, path)
                lost.append({"file": str(path), "winner": name, "seat": 1 - seat, **loss._asdict()})
    return lost
