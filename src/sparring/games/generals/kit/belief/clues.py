"""Noting, each half-turn, what the models will later need and the board does not keep."""

from sparring.core.kernels import kernel
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.army_tracker import EXPANDED, STACK
from sparring.games.generals.kit.belief.board import hostile
from sparring.games.generals.kit.belief.model import Belief
from sparring.games.generals.kit.state import NEVER, State

STALE = 14
"""The `evidence` at which the tile model is run again. A half-turn with no event counts 1."""

_TIME_SCALES = (6.0, 30.0)


@kernel
def note_clues(state: State, belief: Belief) -> None:
    belief.evidence += 1
    for tile in range(state.tiles):
        if state.claimed_at[tile] == NEVER:
            belief.vacant_at[tile] = state.seen_at[tile]
        elif not belief.first_owner[tile]:
            _note_claim(state, belief, tile)
    for player in range(state.players):
        if hostile(state, player):
            _note_action(state, belief, player)


@kernel
def _note_claim(state: State, belief: Belief, tile: int) -> None:
    """A tile that nobody has walked over since it was taken holds 1, and 1 for each bonus."""
    untouched = not state.was_visible[tile] and state.army[tile] == 1 + state.turn // CYCLE
    belief.first_owner[tile] = 1 + state.owner[tile]
    belief.settled[tile] = state.turn <= CYCLE or untouched
    belief.evidence += 2


@kernel
def _note_action(state: State, belief: Belief, player: int) -> None:
    stats, profile = state.stats[player], state.profile[player]
    for span in range(len(_TIME_SCALES)):
        for action in range(4):
            rate = profile.action_rates[span, action]
            rate += ((action == stats.action) - rate) / _TIME_SCALES[span]
            profile.action_rates[span, action] = max(rate, 1e-6)

    if stats.action == EXPANDED and stats.land > 1:
        if profile.expanded_at < state.turn - 1:
            profile.run, profile.pause = 0, state.turn - 1 - profile.expanded_at
        profile.run, profile.expanded_at = profile.run + 1, state.turn
        if profile.run == stats.land - 1:
            profile.launch, profile.first_run = profile.pause, profile.run
        if state.turn <= CYCLE:
            profile.longest_run = max(profile.longest_run, profile.run)

    if stats.contact_turn == state.turn:
        if profile.expanded_at == state.turn:
            profile.contact_run, profile.contact_pause = profile.run, profile.pause
        profile.entry = stats.contact_tile
        belief.evidence += STALE

    if stats.outflow >= STACK:
        profile.sent_share = stats.outflow / (stats.outflow + stats.hidden_army)
        profile.sent_at = state.turn
        profile.mean_sent_share += 0.3 * (profile.sent_share - profile.mean_sent_share)
        weight = stats.outflow / state.turn**1.5  # Early stacks come straight from home.
        if weight > profile.entry_weight:
            profile.entry, profile.entry_weight = stats.entry, weight
            belief.evidence += STALE
