"""`sparring generals download`."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sparring.cli import flags
from sparring.core.errors import SparringError, UsageError
from sparring.core.outputs import check_is_folder
from sparring.core.paths import expanded
from sparring.core.progress import Progress
from sparring.core.text import counted, one_line

_PUBLIC_RATE = 5
_TYPES = {"1v1": "1v1", "ffa": "classic", "2v2": "2v2", "custom": "custom"}


class Kind(StrEnum):
    DUEL = "1v1"
    FREE_FOR_ALL = "ffa"
    TEAMS = "2v2"
    CUSTOM = "custom"


def download(
    replays: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="Ids of replays, or links to them.")
    ] = None,
    names: Annotated[
        list[str] | None,
        Option("--name", metavar="NAME", help="Download all the games of this player."),
    ] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to save them.")] = Path("replays"),
    server: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="ladder (generals.io), official (its bot server), eu, local or a URL. "
            "Default: where a link points, or ladder.",
        ),
    ] = None,
    kind: Annotated[Kind | None, Option(help="Only a player's games of this kind.")] = None,
    games: Annotated[
        int | None, Option(min=1, metavar="N", help="Download only each player's newest N games.")
    ] = None,
    per_second: Annotated[
        float,
        Option(
            metavar="N", help="The most requests a second. Any host of generals.io gets at most 5."
        ),
    ] = 1,
    force: flags.Force = False,
) -> None:
    """Download replays, by id or by player, into a folder that `dataset` reads.

    Example: sparring generals download --name NAME --kind 1v1 --out replays
    """
    import asyncio

    from sparring.games.generals.online.addresses import locate
    from sparring.games.generals.online.download import AnswerError, Downloader, replay_id

    if not replays and not names:
        raise UsageError("Give the ids of replays, or --name NAME.")
    ids = list(dict.fromkeys(map(replay_id, replays or ())))
    linked = {locate(each) for each in replays or () if "/" in each}
    if server is None and len(linked) > 1:
        raise UsageError("These links are to different servers. Download from one at a time.")
    address = linked.pop() if linked and server is None else locate(server or "ladder")
    if not per_second > 0 or (address.is_public and per_second > _PUBLIC_RATE):
        raise UsageError(
            f"--per-second must be above 0, and on a public server at most {_PUBLIC_RATE}."
        )
    check_is_folder(expanded(out))
    tally, progress = Counter[str](), Progress("Downloading replays")

    def log(text: str) -> None:
        progress.say(one_line(text))

    def fail(what: str, error: AnswerError) -> None:
        tally["failed"] += 1
        log(f"{what}: {error}")

    async def fetch(downloader: Downloader, id: str) -> None:
        try:
            tally["saved" if await downloader.fetch(id) else "skipped"] += 1
        except AnswerError as error:
            fail(id, error)
        progress.update(tally.total())

    async def fetch_player(downloader: Downloader, name: str) -> None:
        found = 0
        try:
            async for id in downloader.games_of(name, kind and _TYPES[kind]):
                await fetch(downloader, id)
                if (found := found + 1) == games:
                    break
            if not found:
                cause = f"there is no such player, or they have played no {kind or 'game'}"
                raise AnswerError(f"The server lists no such games: {cause}.")
        except AnswerError as error:
            fail(name, error)

    async def collect() -> None:
        async with Downloader(address, expanded(out), per_second, log, force) as downloader:
            for id in ids:
                await fetch(downloader, id)
            for name in names or ():
                await fetch_player(downloader, name)

    try:
        with progress:
            asyncio.run(collect())
    except (SparringError, KeyboardInterrupt) as error:
        if tally["saved"]:
            error.add_note("The same command goes on from here.")
        raise
    finally:
        had = f", which had {tally['skipped']:,} already" * bool(tally["skipped"])
        print(one_line(f"Saved {counted(tally['saved'], 'replay')} in {out}{had}."))
    if tally["failed"]:
        raise SparringError(f"{counted(tally['failed'], 'download')} failed.")
