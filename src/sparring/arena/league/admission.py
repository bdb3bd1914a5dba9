"""Bringing a season's members up to date with the league's folder."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparring.arena.bots.packing import packed, unpacked, version_of
from sparring.arena.bots.specs import BotSpec
from sparring.arena.league.folder import find_entrants
from sparring.arena.league.state import League, keep_files
from sparring.arena.runs.store import Store
from sparring.arena.sandbox.limits import Sandbox
from sparring.core.contract import Game
from sparring.core.errors import SparringError

_ABSENT = BotSpec("", "packed")
"""Holds the place of a version that plays no more."""


def admit(
    store: Store,
    league: League,
    game: Game[Any, Any],
    anchors: Sequence[BotSpec],
    sandbox: Sandbox | None,
    *,
    is_local: bool,
    say: Callable[[str], None],
) -> list[BotSpec]:
    """Returns a spec for each member of the season. Only on a cluster do they carry their files."""
    season, specs = league.season, dict[int, BotSpec]()
    entrants, passed_over = find_entrants(game, Path(league.folder))
    if passed_over:
        say(f"Passed over, as no entrants: {', '.join(passed_over)}")
    season.present, season.refused, season.anchor = {}, {}, None
    for found in entrants:
        try:
            entry = found.read(game)
        except SparringError as error:
            season.refused[found.name] = str(error)
            continue
        spec, known = packed(game, found.name, entry, sandbox), len(league.versions)
        assert spec.packing
        member = league.admit(found.name, spec.packing.version, keep_files(store, entry.files))
        if len(league.versions) > known and (number := league.versions[-1].number) > 1:
            say(f"{found.name} has changed, and is now version {number}.")
        if is_local:
            unpacked(spec.packing.version, spec.files, writable=sandbox is None)
        packing = replace(spec.packing, quiet=True)
        specs[member] = replace(spec, files={} if is_local else spec.files, packing=packing)
        season.present[found.name] = member
    for spec in anchors:
        version = version_of({**spec.identity, "": spec.packing.bot if spec.packing else ""})
        member, name = league.admit(spec.name, version, ""), spec.name
        while name in season.present or name in season.refused:
            name += " (anchor)"
        specs[member], season.present[name] = replace(spec, name=name), member
        season.anchor = member if season.anchor is None else season.anchor
    return [specs.get(member, _ABSENT) for member in range(len(season.members))]
