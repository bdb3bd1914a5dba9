"""`sparring league`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.outputs import Outputs, check_is_folder, fingerprint, messages, writing
from sparring.core.paths import expanded

if TYPE_CHECKING:
    from sparring.arena.league.standings import Standings
    from sparring.core.contract import Game


def league(
    game: flags.Game,
    folder: Annotated[
        Path,
        Argument(
            metavar="FOLDER",
            help="Each NAME.py, model, or folder or zip with a bot.py or run.sh is an entrant.",
        ),
    ],
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            help="The number of games for each pairing. Default: 20, or 100 for each entrant "
            "of a one-player game.",
        ),
    ] = None,
    settings: flags.Settings = None,
    players: Annotated[
        int | None, Option(metavar="N", help="The seats in each game, if more than two.")
    ] = None,
    anchors: Annotated[
        list[str] | None,
        Option(
            "--anchor",
            metavar="BOT",
            help="A built-in bot that plays too. The first is rated 0. Repeatable.",
        ),
    ] = None,
    move_time: Annotated[
        float, Option(metavar="SECONDS", help="An entrant that takes longer for a move loses.")
    ] = 1.0,
    watch: Annotated[
        bool, Option("--watch", help="Keep running, and play whenever the folder changes.")
    ] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the standings as a page to publish.")
    ] = None,
    show: Annotated[
        list[int] | None,
        Option(metavar="NUMBER", help="A game to watch on that page. Default: the leaders' best."),
    ] = None,
    reports: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Write a page for each author: faults, and why it lost."),
    ] = None,
    versions: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write out every version of every entrant.")
    ] = None,
    retry: Annotated[
        bool, Option("--retry", help="Give retired entrants another chance, unchanged.")
    ] = False,
    trusted: Annotated[
        bool, Option("--trusted", help="Use no sandbox: the entrants run with all your rights.")
    ] = False,
    limits: flags.Limits = None,
    workers: flags.Workers = None,
    db: flags.Db = None,
    cluster: flags.Cluster = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Rate a folder of other people's bots, each in a sandbox. Only new pairings are played.

    Example: sparring league connect4 entries --anchor random --html standings.html
    """
    from sparring.arena.bots.specs import settings as parse_settings
    from sparring.arena.league import playing
    from sparring.arena.league.folder import check_folder
    from sparring.core.registry import load_game

    options = flags.game_options(settings)
    if show and html is None:
        raise UsageError("--show needs --html.")
    html, reports, versions = (path and expanded(path) for path in (html, reports, versions))
    folder = check_folder(game, folder)
    files = _Files(load_game(game, options), folder, db, force, html, reports, versions, workers)
    for _ in playing.changes(game, folder) if watch else [None]:
        results = playing.league(
            game,
            folder,
            games=games,
            options=options,
            players=players,
            anchors=anchors or (),
            move_time=move_time,
            trusted=trusted,
            limits=parse_settings(limits or (), "--limit"),
            retry=retry,
            workers=workers,
            cluster=cluster,
            db=db,
        )
        files.publish(load_game(game, options), results, show or [])
        _print(results, as_json, html)
        files.write_for_authors(load_game(game, options), results)
        if watch:
            retry = False
            print("Watching the folder. Ctrl-C stops.", file=sys.stderr)


def _print(results: "Standings", as_json: bool, html: Path | None) -> None:
    import json

    from sparring.arena.league.tables import print_standings
    from sparring.core.console import plain_console

    if as_json:
        print(json.dumps(results.to_json()), file=messages(html), flush=True)
    else:
        print_standings(plain_console(file=messages(html)), results)


class _Files:
    """The outputs of a league, claimed before it plays."""

    def __init__(
        self,
        game: "Game[Any, Any]",
        folder: Path,
        db: Path | None,
        force: bool,
        html: Path | None,
        reports: Path | None,
        versions: Path | None,
        workers: int | None,
    ) -> None:
        self._db, self._html, self._versions, self._reports = db, html, versions, None
        self._mark = fingerprint((game.name, str(folder)))
        self._outputs = Outputs(force, flags.store_files(db))
        for private in filter(None, (reports, versions)):
            check_is_folder(private)
            if private.resolve().is_relative_to(folder):
                raise UsageError(f"{private} is among the entrants. Name a folder outside theirs.")
        if html:
            from sparring.arena.league.pages import is_page

            inside = html.resolve().is_relative_to(folder)
            if inside and (html.resolve().parent != folder or html.suffix.lower() != ".html"):
                raise UsageError(f"{html} would be part of an entrant. Name another file.")
            self._outputs.claim(html, is_page(self._mark))
        if reports:
            from sparring.arena.league.authors import Reports

            self._reports = Reports(reports, self._outputs, f"{self._mark} author", workers)

    def publish(self, game: "Game[Any, Any]", results: "Standings", show: list[int]) -> None:
        if self._html:
            from sparring.arena.league.pages import public_page
            from sparring.arena.runs.store import Store

            with Store(self._db, create=False) as store:
                page = public_page(store, game, results, self._mark, show)
            with writing(self._html) as file:
                file.write(page)

    def write_for_authors(self, game: "Game[Any, Any]", results: "Standings") -> None:
        if self._reports or self._versions:
            from sparring.arena.league.authors import write_versions
            from sparring.arena.league.state import League
            from sparring.arena.runs.store import Store

            with Store(self._db, create=False) as store:
                if self._reports:
                    self._reports.write(store, game, results)
                if self._versions:
                    state = League.numbered(store, results.league)
                    write_versions(store, state, self._versions, self._outputs)
