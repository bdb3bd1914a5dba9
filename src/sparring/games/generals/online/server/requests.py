"""What each event from a client does. Nothing in one is trusted.

As on the official server, surplus arguments are ignored, and a bad event gets no answer. The
server's log says what was wrong with it.
"""

import math
from collections.abc import Sequence
from typing import Any

from sparring.core.errors import UsageError
from sparring.games.generals.moves import Move
from sparring.games.generals.online import protocol
from sparring.games.generals.online.protocol import SPECTATOR_TEAM, RoomOptions
from sparring.games.generals.online.server.lobbies import Room
from sparring.games.generals.online.server.members import Member
from sparring.games.generals.online.server.state import ServerState

_ID_LIMIT, _PREFIX_LIMIT = 200, 20


class _BadEventError(Exception):
    """Its text never quotes the event, which may hold a user id."""


def handle(state: ServerState, member: Member, event: str, arguments: Sequence[Any]) -> Any:
    """Returns the acknowledgement, for a client that wants one."""
    try:
        return _handle(state, member, event, *[*arguments, None, None, None, None][:4])
    except _BadEventError as error:
        member.complain(state.settings.log, f"{event}: {error}")
        return None


def _handle(
    state: ServerState, member: Member, event: str, first: Any, second: Any, third: Any, fourth: Any
) -> Any:
    game, lobby = state.match_of.get(member), state.lobby_of.get(member)
    match event:
        case "attack" if game:
            move = Move(_number(first, "a tile"), _number(second, "a tile"), bool(third))
            game.attack(member, move, fourth if type(fourth) is int and 0 < fourth < 2**53 else 0)
        case "undo_move" if game and (queue := game.queue_of(member)):
            queue.undo()
        case "clear_moves" if game and (queue := game.queue_of(member)):
            queue.clear()
        case "surrender" if game:
            game.surrender(member)
        case "leave_game" if game and game.began is not None:
            # One that comes before the start was meant for the last game: bots often send two.
            state.leave_match(member)
        case "rematch" if game:
            state.vote_for_rematch(member, game, bool(first))
        case "ping_tile" if game and game.began is not None:
            game.ping(member, _number(first, "a tile"))
        case "chat_message":
            _chat(state, member, _text(first, "the room"), _text(second, "the text"), third)
        case "set_username":
            name = _text(" ".join(second.split()), "") if isinstance(second, str) else ""
            member.send("error_set_username", refusal := state.register(_id(first), name))
            if not refusal and member.account is None:
                member.name = name  # For the log, until it joins under an account.
        case "get_username":
            return (state.names.get(_id(first)),)
        case "stars_and_rank":
            member.send("stars", {})
            member.send("rank", {})
        case "join_private":
            state.join(member, _id(second), state.room(_id(first, "the room", protocol.ROOM_LIMIT)))
        case "join_1v1":
            state.join(member, _id(first), state.duels)
        case "play":
            state.join(member, _id(first), state.free_for_all)
        case "join_team" | "join_party":
            _join_team(state, member, _id(first, "the team id"), _id(second))
        case "cancel":
            state.cancel(member)
        case "leave_team" | "leave_party" if lobby is state.teams:
            state.cancel(member)
        case "set_force_start" if lobby and member.voted != bool(second):
            member.voted = bool(second)
            state.review(lobby)
        case "set_custom_team" if isinstance(lobby, Room):
            _set_team(state, member, lobby, _number(second, "the team"))
        case "set_custom_host" if isinstance(lobby, Room):
            _set_host(state, member, lobby, _number(second, "the position"))
        case "set_custom_options" if isinstance(lobby, Room):
            _set_options(state, member, lobby, second)
    return None


def _join_team(state: ServerState, member: Member, party: str, account: str) -> None:
    queue = state.teams
    if state.lobby_of.get(member) is not queue and not queue.has_room_in(party):
        member.send("error_queue_full", "This team is full.")
        return
    state.join(member, account, queue, lambda newcomer: queue.admit(newcomer, party))


def _set_team(state: ServerState, member: Member, room: Room, team: int) -> None:
    if not 1 <= team <= SPECTATOR_TEAM:
        raise _BadEventError(f"the team must be 1 to {SPECTATOR_TEAM}")
    if member.team == SPECTATOR_TEAM != team and len(room.players) >= room.options.max_players:
        raise _BadEventError("every seat is taken")
    if team != member.team:
        member.team = team
        state.review(room)


def _set_host(state: ServerState, member: Member, room: Room, position: int) -> None:
    if member is not room.host:
        raise _BadEventError("only the host may hand the room over")
    if not 0 <= position < len(room.members):
        raise _BadEventError("no client is at that position")
    if room.members[position] is not member:
        room.host = room.members[position]
        state.review(room)


def _set_options(state: ServerState, member: Member, room: Room, wanted: Any) -> None:
    """Each option stands or falls alone. The host is told in the chat of those that fall."""
    if member is not room.host:
        raise _BadEventError("only the host may set them")
    if not isinstance(wanted, dict):
        raise _BadEventError("the options must be an object")
    before, fastest = room.options, max(protocol.OFFICIAL_SPEED, state.settings.speed)
    for key in sorted(wanted.keys() & RoomOptions.model_fields.keys()):
        try:
            options = room.options_with(key, wanted[key])
            if options.map:
                raise UsageError("This server has no custom maps.")
            if options.game_speed > fastest:
                raise UsageError(f"This server goes up to speed {fastest:g}.")
            if options.max_players < len(room.players):
                raise UsageError(f"There are {len(room.players)} players here already.")
            room.options = options
        except UsageError as error:
            room.say({"text": _text(str(error), "")[: protocol.CHAT_LIMIT]}, [member])
    if room.options.in_lobby() != before.in_lobby():
        state.review(room)


def _chat(state: ServerState, member: Member, channel: str, text: str, prefix: Any) -> None:
    """Only to a room or game that the sender is in."""
    text = text[: protocol.CHAT_LIMIT]
    prefix = _text(prefix, "")[:_PREFIX_LIMIT] if isinstance(prefix, str) else ""
    game, room = state.match_of.get(member), state.lobby_of.get(member)
    if game and game.began is not None:
        game.chat(member, channel, text, prefix)
    elif isinstance(room, Room) and channel == protocol.lobby_chat(room.id):
        message = {"username": member.name, "text": text, "prefix": prefix}
        room.say(message | {"playerColor": room.members.index(member)})


def _text(value: Any, what: str) -> str:
    """Half of an emoji, which JSON allows and UTF-8 does not, becomes a question mark."""
    if type(value) not in (str, int, float):
        raise _BadEventError(f"{what} must be text")
    return str(value).encode(errors="replace").decode()


def _id(value: Any, what: str = "the user id", limit: int = _ID_LIMIT) -> str:
    if not 0 < len(text := _text(value, what)) <= limit:
        raise _BadEventError(f"{what} must have 1 to {limit} characters")
    return text


def _number(value: Any, what: str) -> int:
    """JavaScript is as happy with `7.0` or `"7"` as with `7`."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if isinstance(value, bool) or not number.is_integer() or abs(number) >= 2**31:
        raise _BadEventError(f"{what} must be a whole number")
    return int(number)
