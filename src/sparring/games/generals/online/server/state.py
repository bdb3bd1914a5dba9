"""The state of a server: accounts, lobbies and games."""

import asyncio
import itertools
import time
from collections.abc import Callable, Mapping, Sequence

from sparring.core.errors import SparringError
from sparring.core.outcome import Outcome
from sparring.core.seeds import derive
from sparring.games.generals.online.protocol import NAME_LIMIT, RoomOptions, name_length
from sparring.games.generals.online.server import lobbies
from sparring.games.generals.online.server.archive import Archive, new_id
from sparring.games.generals.online.server.bots import BotPool, ServerBot
from sparring.games.generals.online.server.lobbies import Lineup, Lobby, Room
from sparring.games.generals.online.server.match import Match
from sparring.games.generals.online.server.members import Member, Settings
from sparring.games.generals.online.server.terrain import draw_map

MAX_ACCOUNTS = 10_000
"""Beyond this many names, the oldest is forgotten."""
POLL_SECONDS = 1.0


class ServerState:
    def __init__(self, settings: Settings, archive: Archive) -> None:
        self.settings, self.archive, self.bots = settings, archive, BotPool(settings)
        self.names: dict[str, str] = {}
        """By user id."""
        self.rooms: dict[str, Room] = {}
        self.matches: dict[Match, asyncio.Task[None]] = {}
        self.lobby_of: dict[Member, Lobby] = {}
        self.match_of: dict[Member, Match] = {}
        """Until the client leaves it, which may be after its end."""
        self.closed = False
        self._connected: dict[str, Member] = {}
        self._options = (
            RoomOptions() if settings.speed == 1 else RoomOptions(game_speed=settings.speed)
        )
        self._bot_names = self.bots.names(len(settings.fill))
        bot_names = self._bot_names if settings.fill_room is None else ()
        self.duels = lobbies.DuelQueue(self._options, bot_names)
        self.free_for_all = lobbies.FreeForAllQueue(self._options, bot_names)
        self.teams = lobbies.TeamQueue(self._options, bot_names)
        self._numbers = itertools.count()

    def register(self, account: str, name: str) -> str:
        """Name an account. Returns why not, in the official server's words, or an empty text.

        A name is taken only while its owner is connected, so a bot may draw a new id each time.
        """
        if self.names.get(account, name) != name:
            return "You already have a username! Only Supporters can change usernames."
        if name_length(name) > NAME_LIMIT:
            return "Username too long."
        if not name:
            return "Username too short."
        if any(each.name == name and id != account for id, each in self._connected.items()):
            return "This username is already taken."
        self.names[account] = name
        if len(self.names) > MAX_ACCOUNTS:
            del self.names[next(iter(self.names))]
        return ""

    def room(self, id: str) -> Room:
        """It is kept only while somebody is in it."""
        filled = self.settings.fill_room in (None, id)
        return self.rooms.get(id) or Room(id, self._options, self._bot_names if filled else ())

    def join(
        self,
        member: Member,
        account: str,
        lobby: Lobby,
        admit: Callable[[Member], None] | None = None,
    ) -> None:
        """A player who is alive in a game stays there. Any other leaves where they were."""
        if (match := self.match_of.get(member)) and match.is_playing(member):
            return
        if account not in self.names:
            member.send("gio_error", "You must choose a username to continue playing!")
            member.complain(self.settings.log, "a join before set_username had named the account")
        elif self._connected.get(account, member) is not member:
            member.send("error_user_id", "This account is already connected.")
        elif self.lobby_of.get(member) is lobby:
            lobby.announce()
        elif lobby.is_full:
            member.send("error_queue_full", "This room is full.")
        else:
            self.dismiss(member)
            self._connected[account] = member
            member.account, member.name = account, self.names[account]
            (admit or lobby.admit)(member)
            self.lobby_of[member] = lobby
            if isinstance(lobby, Room):
                self.rooms[lobby.id] = lobby
            lobby.announce()
            self.review(lobby, changed=False)

    def cancel(self, member: Member) -> None:
        if lobby := self.lobby_of.pop(member, None):
            lobby.release(member)
            self.review(lobby)

    def leave_match(self, member: Member) -> None:
        if match := self.match_of.pop(member, None):
            match.leave(member)

    def vote_for_rematch(self, member: Member, match: Match, wanted: bool) -> None:
        """After a game of the 1v1 or 2v2 queue, if nobody has left. The server's bots agree."""
        if not match.ended.is_set() or match.kind not in ("1v1", "2v2"):
            return
        (match.rematch_votes.add if wanted else match.rematch_votes.discard)(member)
        players = match.lineup.players
        agreed = match.rematch_votes & match.seats.keys() == set(filter(None, players))
        if agreed and not self.closed and self.bots.can_seat(players.count(None)):
            self._start(match.lineup)

    def dismiss(self, member: Member) -> None:
        """As when its connection is lost, which in a game is a surrender."""
        self.cancel(member)
        self.leave_match(member)
        if member.account is not None:
            del self._connected[member.account]
            member.account = None

    def review(self, lobby: Lobby, *, changed: bool = True) -> None:
        """Start the games that are due, and tell those who still wait how things stand."""
        while lobby.members and not self.closed and (lineup := lobby.lineup()):
            if not self.bots.can_seat(lineup.players.count(None)):
                break
            for member in filter(None, (*lineup.players, *lineup.spectators)):
                self.lobby_of.pop(member).release(member)
            self._start(lineup)
            changed = True
        if changed:
            lobby.announce()
        if isinstance(lobby, Room) and not lobby.members and self.rooms.get(lobby.id) is lobby:
            del self.rooms[lobby.id]

    async def poll_lobbies(self) -> None:
        """Some bots vote only when an event wakes them. And a game may have been waiting for one
        of the server's bots to be free, or for a lone player's patience to end.
        """
        while not self.closed:
            await asyncio.sleep(POLL_SECONDS)
            for lobby in (self.duels, self.free_for_all, self.teams, *self.rooms.values()):
                if time.monotonic() >= lobby.announced_at + POLL_SECONDS:
                    lobby.announce(to_voters=False)
                self.review(lobby, changed=False)

    async def close(self) -> None:
        """Games under way are kept as far as they got."""
        self.closed = True
        for match, task in self.matches.items():
            if match.began is None:
                task.cancel()
            else:
                match.ended.set()
        await self.bots.close()
        await asyncio.gather(*self.matches.values(), return_exceptions=True)

    def _start(self, lineup: Lineup) -> None:
        seed, number = self.settings.seed, next(self._numbers)
        seats = range(lineup.players.count(None))
        bots = iter(self.bots.acquire([derive(seed, "bots", number, seat) for seat in seats]))
        players = [player or next(bots) for player in lineup.players]
        match = Match(new_id(lineup.kind), lineup, players)
        for member in match.seats:
            if isinstance(member, ServerBot):
                member.match = match
            else:
                self.match_of[member] = match
        task = asyncio.create_task(self._run_match(match, players, lineup.teams, number))
        self.matches[match] = task
        task.add_done_callback(lambda _: self.matches.pop(match))

    async def _run_match(
        self, match: Match, players: list[Member], teams: Sequence[int] | None, number: int
    ) -> None:
        bots = {seat: each for seat, each in enumerate(players) if isinstance(each, ServerBot)}
        log, outcome, speed = self.settings.log, None, match.options.game_speed
        seed = derive(self.settings.seed, "map", number)
        drawing = asyncio.get_running_loop().run_in_executor(
            None, draw_map, seed, len(players), teams, match.options
        )
        await match.count_down()
        try:
            scenario = await drawing
            await match.stagger(number)
            log(f"Game {match.id} ({match.kind}, {speed:g}×): {', '.join(match.names)}")
            await match.play(scenario, self.settings.kicks)
            outcome = await self._keep(match, bots)
        except SparringError as error:
            log(f"Game {match.id}: {error}")
            for member in list(match.seats) if match.began is None else ():
                member.send("gio_error", str(error))
                self.leave_match(member)
        await asyncio.gather(*(bot.finish(outcome) for bot in bots.values()))

    async def _keep(self, match: Match, bots: Mapping[int, ServerBot]) -> Outcome:
        log, names = self.settings.log, match.names
        times = [
            list(bots[seat].runner.times) if seat in bots else [] for seat in range(len(names))
        ]
        faults = [bot.runner.fault for bot in bots.values() if bot.runner.fault]
        for fault in faults:
            log(f"{names[fault.seat]} faulted {fault.moment} ({fault.kind}): {fault.message}")
        winners = " and ".join(names[seat] for seat in match.board.winners)
        ending = f"won by {winners or 'nobody'}" if match.board.over else "broken off"
        log(f"Game {match.id} was {ending} at half-turn {match.board.turn:,}.")
        return await self.archive.keep(match, times, faults)
