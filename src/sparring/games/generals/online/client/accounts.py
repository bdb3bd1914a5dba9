"""Names, and the user ids that go with them. Whoever knows an id owns the account."""

import contextlib
import hmac
import os
import secrets
import tempfile
from pathlib import Path

import msgspec
import platformdirs

from sparring.core.errors import SparringError, UsageError
from sparring.core.formats import check_json_version, json_text
from sparring.core.text import one_line
from sparring.games.generals.online.addresses import Address
from sparring.games.generals.online.protocol import BOT_PREFIX, NAME_LIMIT, name_length

VARIABLE = "SPARRING_USER_ID"
VERSION = 1


class _Stored(msgspec.Struct):
    version: int
    secret: str = ""


def check_name(name: str) -> str:
    name = " ".join(name.split())
    if not name.startswith(BOT_PREFIX):
        example = f"{BOT_PREFIX} {name}"[:NAME_LIMIT]
        raise UsageError(f"A bot's name must begin with {BOT_PREFIX}, as in {example!r}.")
    if (length := name_length(name)) > NAME_LIMIT:
        raise UsageError(f"A name may have {NAME_LIMIT} characters, and {name!r} has {length}.")
    if one_line(name) != name:
        raise UsageError(f"The name {name!r} has a character that cannot be shown.")
    return name


def secret_file() -> Path:
    return platformdirs.user_config_path("sparring") / "generals-secret.json"


class Accounts:
    """The environment's ids go to the first bots, in order. Other ids are derived from a secret.

    A derived id belongs to one name on one server: an account can be named only once, and no
    server learns an id that works on another.
    """

    def __init__(self) -> None:
        # Taken out of the environment, which the bots' processes inherit.
        self.given = [
            id for each in os.environ.pop(VARIABLE, "").split(",") if (id := each.strip())
        ]
        self._secret = self.given[0] if self.given else _load(secret_file())

    def user_id(self, bot: int, name: str, address: Address) -> str:
        if bot < len(self.given):
            return self.given[bot]
        key, account = self._secret.encode(errors="replace"), f"{address.socket} {name}".encode()
        return hmac.new(key, account, "sha256").hexdigest()[:24]


def _load(path: Path) -> str:
    try:
        if not path.exists():
            _create(path)
        if os.name == "posix" and path.stat().st_mode & 0o077:
            path.chmod(0o600)
        text = json_text(path.read_bytes())
        check_json_version(path, text, VERSION)
        kept = msgspec.json.decode(text, type=_Stored)
    except OSError as error:
        raise SparringError(
            f"Cannot use {path}: {error.strerror}. Set {VARIABLE} to do without it."
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        kept = _Stored(VERSION)
    if not kept.secret:
        raise SparringError(f"{path} is damaged. Restore it, or delete it to get new accounts.")
    return kept.secret


def _create(path: Path) -> None:
    """Private from the start. A link, unlike a rename, never replaces another process's secret."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as file:
        file.write(msgspec.json.encode(_Stored(VERSION, secrets.token_hex(32))) + b"\n")
        file.flush()
        with contextlib.suppress(FileExistsError):
            os.link(file.name, path)
