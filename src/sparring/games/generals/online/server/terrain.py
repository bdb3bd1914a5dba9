"""The map that a room's sliders ask for. The official formulas are unpublished: these are ours."""

import functools
from collections.abc import Sequence
from random import Random

from sparring.core.errors import UsageError
from sparring.games.generals.maps import MAX_WASTELAND, generate
from sparring.games.generals.online.protocol import RoomOptions
from sparring.games.generals.scenario import Scenario

_BEACONS = 0.2
"""The largest share of the mountains that become lookouts; likewise observatories and tunnels."""


def draw_map(
    seed: int, players: int, teams: Sequence[int] | None, options: RoomOptions
) -> Scenario:
    """With every slider at its default, this is the map that a local match draws."""
    draw = functools.partial(
        generate,
        seed,
        players,
        teams=teams,
        swamps=MAX_WASTELAND * options.swamp_density,
        deserts=MAX_WASTELAND * options.desert_density,
        modifiers=options.modifiers,
        city_rate=2 * options.city_density,
        # Beyond one and a half times the usual, the generals can seldom reach each other.
        mountain_rate=min(2 * options.mountain_density, 0.5 + options.mountain_density),
    )
    try:
        scenario = draw(width=_side(options.width, players), height=_side(options.height, players))
    except UsageError:  # No room.
        scenario = draw()
    rng = Random(seed)
    peaks = rng.sample(scenario.mountains, len(scenario.mountains))
    lookouts = round(len(peaks) * _BEACONS * options.lookout_density)
    beacons = lookouts + round(len(peaks) * _BEACONS * options.observatory_density)
    tunnels = peaks[beacons:][: round(len(peaks) * _BEACONS * options.tunnel_density)]
    limits = sorted((options.tunnel_limit_min, options.tunnel_limit_max))
    return scenario.replace(
        mountains=sorted(peaks[beacons + len(tunnels) :]),
        lookouts=peaks[:lookouts] or (),
        observatories=peaks[lookouts:beacons] or (),
        tunnels=tunnels or (),
        tunnel_limits=[rng.randint(*limits) for _ in tunnels] or (),
    )


def _side(slider: float, players: int) -> int | None:
    """From a size that just holds the players, through the usual one, to 50."""
    if slider == 0.5:
        return None
    least, usual = 6 + 2 * players, 17 + 1.5 * players
    end = least if slider < 0.5 else 50
    return round(usual + (end - usual) * abs(2 * slider - 1))
