"""Noting, each half-turn, what the models will later need and the board does not keep."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.insight import Insight
from sparring.games.generals.bots.planner.ledger import EXPANDED, STACK
from sparring.games.generals.bots.planner.memory import hostile
from sparring.games.generals.bots.planner.mind import NEVER, Mind
from sparring.games.generals.engine.turn import CYCLE

STALE = 14
"""The `news` at which the tile model is run again. A half-turn with no event counts 1."""

_MEMORIES = (6.0, 30.0)


@kernel
def note_clues(mind: Mind, insight: Insight) -> None:
    insight.news += 1
    for tile in range(mind.tiles):
        if mind.claimed_at[tile] == NEVER:
            insight.vacant_at[tile] = mind.seen_at[tile]
        elif not insight.claimant[tile]:
            _note_claim(mind, insight, tile)
    for player in range(mind.players):
        if hostile(mind, player):
            _note_deed(mind, insight, player)


@kernel
def _note_claim(mind: Mind, insight: Insight, tile: int) -> None:
    """A tile that nobody has walked over since it was taken holds 1, and 1 for each bonus."""
    untouched = not mind.was_visible[tile] and mind.army[tile] == 1 + mind.turn // CYCLE
    insight.claimant[tile] = 1 + mind.owner[tile]
    insight.settled[tile] = mind.turn <= CYCLE or untouched
    insight.news += 2


@kernel
def _note_deed(mind: Mind, insight: Insight, player: int) -> None:
    account, dossier = mind.account[player], insight.dossier[player]
    for span in range(len(_MEMORIES)):
        for deed in range(4):
            rate = dossier.deeds[span, deed]
            rate += ((deed == account.deed) - rate) / _MEMORIES[span]
            dossier.deeds[span, deed] = max(rate, 1e-6)

    if account.deed == EXPANDED and account.land > 1:
        if dossier.expanded_at < mind.turn - 1:
            dossier.run, dossier.pause = 0, mind.turn - 1 - dossier.expanded_at
        dossier.run, dossier.expanded_at = dossier.run + 1, mind.turn
        if dossier.run == account.land - 1:
            dossier.launch, dossier.first_run = dossier.pause, dossier.run
        if mind.turn <= CYCLE:
            dossier.longest_run = max(dossier.longest_run, dossier.run)

    if account.contact_turn == mind.turn:
        if dossier.expanded_at == mind.turn:
            dossier.contact_run, dossier.contact_pause = dossier.run, dossier.pause
        dossier.gate = account.contact_tile
        insight.news += STALE

    if account.outflow >= STACK:
        dossier.sortie = account.outflow / (account.outflow + account.hidden_army)
        dossier.sortie_at = mind.turn
        dossier.habit += 0.3 * (dossier.sortie - dossier.habit)
        weight = account.outflow / mind.turn**1.5  # Early stacks come straight from home.
        if weight > dossier.gate_weight:
            dossier.gate, dossier.gate_weight = account.gate, weight
            insight.news += STALE
