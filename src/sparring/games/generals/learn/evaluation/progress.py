"""How `value` and `transformer` are tested as they train. Nothing is learned or chosen by it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.arena.pairings import play_pairings
from sparring.arena.workers.pools import Pool
from sparring.core.seeds import derive
from sparring.core.text import counted
from sparring.games.generals.learn.evaluation import play
from sparring.learn.evaluation import described
from sparring.learn.harness.training import Training


def against_metrics(run: Training, model: bytes, pool: Pool, games: int) -> str:
    """Play it as a bot, on the same maps each time. Plots its Elo, and returns that in words."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "model.onnx")).write_bytes(model)
        seed = derive(run.seed, "test")
        [pairing] = play_pairings(
            "generals", [(file, "metrics")], games=games, seed=seed, pool=pool
        )
    result, lead = play.result(pairing), play.lead(pairing)
    run.record_interval("elo_against_metrics", lead)
    run.record(against_metrics=result["score"])
    return f"{play.format_score(result)} in {counted(games, 'game')}: {described(lead, '+.0f')} Elo"
