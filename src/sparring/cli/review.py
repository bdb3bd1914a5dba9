"""`sparring review`."""

import contextlib
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sparring.cli import flags
from sparring.core.text import one_line

if TYPE_CHECKING:
    from sparring.arena.review.loss import Loss


def review(
    run: flags.Run,
    bot: Annotated[
        str | None,
        Option(
            "--bot", metavar="NAME", help="Review only this bot's losses. Default: every bot's."
        ),
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="Review only the first N losses of each bot.")
    ] = None,
    opens: Annotated[
        bool, Option("--open", help="Then start the browser app, which the links lead to.")
    ] = False,
    port: Annotated[
        int | None,
        Option(metavar="P", min=1, max=65535, help="The port of the browser app. Default: 8420."),
    ] = None,
    workers: flags.Workers = None,
    db: flags.Db = None,
    as_json: flags.Json = False,
) -> None:
    """Say why the games of a stored run were lost, and where each went wrong.

    Example: sparring review 3 --bot mybot.py --open
    """
    import json
    import shlex

    from sparring.arena.review.reviewing import Review
    from sparring.arena.review.terminal import print_review
    from sparring.core.console import plain_console
    from sparring.web.settings import USUAL_PORT, Settings

    found, host = Review(run, bot, limit, db), Settings().host
    if opens:
        from sparring.web.serve import listen, serve

        with listen(host, port) as listener:
            port = listener.getsockname()[1]

    def link(loss: "Loss") -> str | None:
        if loss.game in found.without_record:
            return None
        page = f"/watch/run-{run}-{loss.game}?t={loss.step}&view={loss.seat}"
        return f"http://{host}:{port or USUAL_PORT}{page}"

    for loss in found.explained(workers):
        if as_json:
            print(json.dumps(loss.to_json() | {"link": link(loss)}), flush=True)
    if not as_json:
        print_review(plain_console(), run, found.bots.values(), found.losses, link)
    if opens:
        game = file.unchanged() if (file := found.plan.game_file) else found.plan.game
        with contextlib.redirect_stdout(sys.stderr):
            serve(Settings(db=db, game=game), port, f"/runs/{run}", browser=True)
    elif not as_json and any(map(link, found.losses)):
        given = {"--db": db and found.db, "--port": port}
        words = [str(word) for flag, value in given.items() if value for word in (flag, value)]
        command = shlex.join(["sparring", "ui", *words])
        hint = f"The links work while `{command}` runs. --open starts it."
        print(f"\n{one_line(hint)}", file=sys.stderr)
