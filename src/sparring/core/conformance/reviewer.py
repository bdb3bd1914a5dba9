"""The test of a game's own reviewer, on the seats that lost a random game."""

from sparring.core.conformance.playthrough import (
    ConformanceError,
    Playthrough,
    expect,
    rebuilt,
    through_json,
)
from sparring.core.records import Record, compact
from sparring.core.reviewer import has_lost, in_plain_values, reviewer_classes

_SEATS = 2
"""Of a game. A review may take seconds."""


def check_reviewer(played: Playthrough) -> None:
    game, outcome = played.game, played.state_at(len(played.steps)).outcome
    assert outcome is not None
    record = Record(
        game=game.name,
        rules_version=game.rules_version,
        position=played.position,
        steps=compact(through_json([list(map(game.move_to_json, each)) for each in played.steps])),
        forfeits=[],
        outcome=outcome,
    )
    own, *_ = reviewer_classes(game)
    for seat in [seat for seat in range(played.players) if has_lost(outcome, seat)][:_SEATS]:
        found = [own(each).explain(record, seat) for each in (game, rebuilt(game))]
        try:
            first, second = (each and in_plain_values(each, game, record) for each in found)
        except ValueError as error:
            raise ConformanceError(str(error)) from None
        expect(first == second, "must explain the same game in the same way each time")
