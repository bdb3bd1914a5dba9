"""`sparring generals download`."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sparring.cli import flags
from sparring.core.errors import SparringError, UsageError
from sparring.core.outputs import check_is_folder
from sparring.core.text import counted, one_line
from sparring.games.generals.cli.online import log

if TYPE_CHECKING:
    from sparring.games.generals.online.download import Downloader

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
        list[str] | None, Option("--name", metavar="NAME", help="All the games of this player.")
    ] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to save them.")] = Path("replays"),
    server: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="ladder (generals.io), official (its bot server), local or a URL. "
            "Default: where a link points, or ladder.",
        ),
    ] = None,
    kind: Annotated[Kind | None, Option(help="Only a player's games of this kind.")] = None,
    games: Annotated[
        int | None, Option(min=1, metavar="N", help="Only each player's newest N.")
    ] = None,
    per_second: Annotated[float, Option(metavar="N", help="Requests a second.")] = 1,
    force: flags.Force = False,
) -> None:
    """Download replays, by id or by player, into a folder that `dataset` reads.

    Example: sparring generals download --name NAME --kind 1v1 --out replays
    """
    import asyncio

    from sparring.games.generals.online.addresses import locate
    from sparring.games.generals.online.download import Downloader, replay_id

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
    check_is_folder(out.expanduser())
    tally = Counter[str]()

    async def collect() -> None:
        async with Downloader(address, out.expanduser(), per_second, log, force) as downloader:
            for id in ids:
                await _fetch(downloader, id, tally)
            for name in names or ():
                await _fetch_player(downloader, name, kind and _TYPES[kind], games, tally)

    try:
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


async def _fetch_player(
    downloader: "Downloader", name: str, kind: str | None, most: int | None, tally: Counter[str]
) -> None:
    from sparring.games.generals.online.download import AnswerError

    found = 0
    try:
        async for id in downloader.games_of(name, kind):
            await _fetch(downloader, id, tally)
            if (found := found + 1) == most:
                break
        if not found:
            raise AnswerError("The server lists no such games. Names must be spelt exactly.")
    except AnswerError as error:
        tally["failed"] += 1
        log(f"{name}: {error}")


async def _fetch(downloader: "Downloader", id: str, tally: Counter[str]) -> None:
    from sparring.games.generals.online.download import AnswerError

    try:
        saved = await downloader.fetch(id)
    except AnswerError as error:
        tally["failed"] += 1
        log(f"{id}: {error}")
    else:
        tally["saved" if saved else "skipped"] += 1
        if saved:
            log(f"{id}: saved ({tally['saved']:,} so far).")
