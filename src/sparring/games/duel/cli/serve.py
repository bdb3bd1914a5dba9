"""`sparring duel serve`."""

from typing import Annotated

from typer import Argument, Option

from sparring.cli import flags
from sparring.core.errors import UsageError
from sparring.core.hosts import as_url


def serve(
    bot: Annotated[
        str, Argument(metavar="[BOT]", help="A built-in bot, or a profile's TOML file.")
    ] = "regular",
    port: Annotated[
        int, Option(metavar="P", min=0, max=65535, help="The port. 0 takes any free one.")
    ] = 8430,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    seed: flags.Seed = None,
) -> None:
    """Offer a bot's brain to your own game, over a WebSocket. A saved profile takes effect at once.

    Example: sparring duel serve expert --port 8430
    """
    import asyncio
    import secrets

    from sparring.arena.bots.specs import parse_bot
    from sparring.core.registry import bot_class, load_game
    from sparring.games.duel.bots.characters import ProfileBot
    from sparring.games.duel.online.server import listen

    game = load_game("duel")
    spec = parse_bot(game, bot)
    character = bot_class(game, spec.target) if spec.kind == "built-in" else None
    if not (isinstance(character, type) and issubclass(character, ProfileBot)):
        raise UsageError("Only a character can be served: a built-in one, or a profile's file.")
    options = character.Options.parse({"watch": True, **spec.options}, spec.target)
    character(options)  # Refuses a bad profile now, and loads the kernels.

    def ready(port: int) -> None:
        print(as_url(host, port, "ws"), flush=True)

    seed = secrets.randbits(63) if seed is None else seed
    asyncio.run(listen(lambda: character(options), host, port, seed, ready))
