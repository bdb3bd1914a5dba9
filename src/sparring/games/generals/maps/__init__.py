"""Random maps, as the game's own generator or the competition's draws them."""

from collections.abc import Iterable, Sequence

from sparring.core.errors import UsageError
from sparring.games.generals.maps import classic, competition
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE, Rules, Scenario

MIN_SIDE = 5
MAX_WASTELAND = 0.4
"""The largest share of a map that swamps may cover, and likewise deserts."""


def generate(
    seed: int,
    players: int = 2,
    *,
    teams: Sequence[int] | None = None,
    width: int | None = None,
    height: int | None = None,
    swamps: float = 0,
    deserts: float = 0,
    modifiers: Iterable[int] = (),
    city_rate: float = 1,
    mountain_rate: float = 1,
    rules: Rules = "classic",
) -> Scenario:
    """Draw a map. `swamps` and `deserts` are shares of its tiles.

    A side that is not given is drawn as on the ladder. Given sides keep the usual density of
    cities, and small ones bring the generals closer together. The rates multiply the usual
    numbers of cities and mountains, by up to 2.

    With `rules="competition"` it is one of the competition's maps, and only the sides can be given.
    """
    _check(players, teams, (width, height), (swamps, deserts))
    if not (0 <= city_rate <= 2 and 0 <= mountain_rate <= 2):
        raise UsageError("The rates of cities and mountains must be 0 to 2.")
    if rules == "classic":
        return classic.draw(
            seed,
            players,
            teams=teams,
            width=width,
            height=height,
            swamps=swamps,
            deserts=deserts,
            modifiers=modifiers,
            city_rate=city_rate,
            mountain_rate=mountain_rate,
        )
    if players != 2 or swamps or deserts or list(modifiers) or (city_rate, mountain_rate) != (1, 1):
        raise UsageError("The competition's maps are for two players, and only their size varies.")
    drawn = competition.draw(seed, width, height)
    return drawn.replace(teams=None if teams is None else list(teams), rules=rules)


def _check(
    players: int, teams: Sequence[int] | None, sides: Iterable[int | None], shares: Iterable[float]
) -> None:
    if not 2 <= players <= MAX_PLAYERS:
        raise UsageError(f"A game has 2 to {MAX_PLAYERS} players, not {players}.")
    if teams is not None and len(teams) != players:
        raise UsageError(f"There are {len(teams)} team numbers for {players} players.")
    for side in sides:
        if side is not None and not MIN_SIDE <= side <= MAX_SIDE:
            raise UsageError(f"A side must be {MIN_SIDE} to {MAX_SIDE} tiles, not {side}.")
    for share in shares:
        if not 0 <= share <= MAX_WASTELAND:
            raise UsageError(f"Swamps or deserts cover 0 to {MAX_WASTELAND} of a map, not {share}.")
