"""One game on the server, from `pre_game_start` to `game_over`."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

from sparring.games.generals.board import Board
from sparring.games.generals.live import Kick, LiveGame, MoveQueue
from sparring.games.generals.moves import Move
from sparring.games.generals.online.protocol import HALF_TURN, OFFICIAL_SPEED, SPECTATOR
from sparring.games.generals.online.server.chat import GameChat
from sparring.games.generals.online.server.lobbies import Lineup
from sparring.games.generals.online.server.members import Member
from sparring.games.generals.online.server.updates import Viewer, scores, sight
from sparring.games.generals.scenario import Modifier, Scenario

QUEUE_LIMIT = 1000
_COUNTDOWN = 2.5
_GOLDEN = (1 + 5**0.5) / 2
_KICKS = {"1v1": Kick.DUEL, "classic": Kick.CUSTOM, "custom": Kick.CUSTOM, "2v2": Kick.TEAM}


class Match:
    """`players` are the lineup's, with the server's bots filled in."""

    def __init__(self, id: str, lineup: Lineup, players: Sequence[Member]) -> None:
        self.id, self.lineup, self.kind, self.options = id, lineup, lineup.kind, lineup.options
        self.names = [player.name for player in players]
        self.seats: dict[Member, int | None] = dict.fromkeys(lineup.spectators)
        """Whoever has not left. A spectator's seat is None."""
        self.seats |= {player: seat for seat, player in enumerate(players)}
        self.began: float | None = None
        """When the first update was due, on the event loop's clock. Before it, no board."""
        self.ended = asyncio.Event()
        self.rematch_votes: set[Member] = set()
        self._chat = GameChat(id, self.seats, lineup.teams or range(len(players)), self.options)
        self._deaths_reported = 0
        self._warned: set[int] = set()

    @property
    def extras(self) -> dict[str, Any]:
        """For the replay."""
        sliders = ["city_density", "mountain_density", "swamp_density", "city_fairness"]
        sliders += ["spawn_fairness", "desert_density", "lookout_density", "observatory_density"]
        return {
            "chat": list(self._chat.lines),
            "pings": list(self._chat.pings),
            "playerColors": list(range(len(self.names))),
            "settings": [getattr(self.options, name) for name in ("game_speed", *sliders)],
        }

    async def count_down(self) -> None:
        for member in self.seats:
            member.send("pre_game_start")
        speed = self.options.game_speed
        seconds = _COUNTDOWN * min(1, OFFICIAL_SPEED / speed)
        wait = asyncio.sleep(seconds - HALF_TURN / speed / 2)  # `stagger` adds that, on average.
        await asyncio.gather(wait, *(member.get_ready() for member in self.seats))

    async def stagger(self, number: int) -> None:
        """Games that start together would all be due at once, and wait for each other every time.

        Multiples of the golden ratio spread any run of numbers evenly over a half-turn.
        """
        period = HALF_TURN / self.options.game_speed
        now = asyncio.get_running_loop().time()
        await asyncio.sleep((number * _GOLDEN * period - now) % period)

    async def play(self, scenario: Scenario, kicks: bool) -> None:
        """Half-turns keep to a timetable, so that delays do not add up."""
        loop, speed = asyncio.get_running_loop(), self.options.game_speed
        self.scenario, self.board = scenario, Board(scenario)
        self.live = LiveGame(self.board, kick=_KICKS[self.kind] if kicks else None, speed=speed)
        for player in range(scenario.players):
            if player not in self.seats.values():
                self.live.surrender(player)
        self._viewers = {member: Viewer(scenario) for member in self.seats}
        self.began = due = loop.time()
        for member, seat in self.seats.items():
            self._tell(member, "game_start", self._game_start(seat))
        if self._chat.is_recorded:
            self._chat.announce("Chat is being recorded.")
        period = HALF_TURN / speed
        while not self.ended.is_set():
            self.live.step()
            self._report()
            # After a hold-up there is no burst of half-turns: players need time to answer.
            due = max(due + period, loop.time() + period / 2)
            await self._rest(due)

    def is_playing(self, member: Member) -> bool:
        seat = self.seats[member]
        if seat is None or self.ended.is_set():
            return False
        return self.began is None or (bool(self.board.alive[seat]) and not self.board.over)

    def queue_of(self, member: Member) -> MoveQueue | None:
        seat = self.seats[member]
        return self.live.queues[seat] if seat is not None and self.began is not None else None

    def attack(self, member: Member, move: Move, index: int) -> None:
        """The queue is the sender's own, and the board accepts only moves from their own tiles."""
        if (queue := self.queue_of(member)) is not None and len(queue) < QUEUE_LIMIT:
            queue.append(move, index)

    def surrender(self, member: Member) -> None:
        """It is shown at once, in an update that repeats the turn."""
        seat = self.seats[member]
        if seat is not None and self.began is not None and self.is_playing(member):
            self.live.surrender(seat)
            text = f"{self.names[seat]} surrendered."
            self._chat.announce(text, playerColor=seat, turn=self.board.turn)
            self._report(name_winners=False)

    def leave(self, member: Member) -> None:
        """It is shown in the next update, even if it decides the game."""
        was_playing, seat = self.is_playing(member), self.seats.pop(member)
        if self.began is None:
            return
        if seat is not None:
            if was_playing:
                self.live.leave(seat)
            for other in self.seats:
                other.send("disable_rematch")
            turn = None if self.board.over else self.board.turn
            self._chat.announce(f"{self.names[seat]} left.", playerColor=seat, turn=turn)
        if self._is_deserted:
            self._end()

    def chat(self, member: Member, channel: str, text: str, prefix: str) -> None:
        self._chat.say(member, channel, text, prefix, self.board.turn)

    def ping(self, member: Member, tile: int) -> None:
        if 0 <= tile < self.board.army.size:
            self._chat.ping(member, tile, self.board.turn)

    async def _rest(self, until: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(until):
                await self.ended.wait()

    @property
    def _is_deserted(self) -> bool:
        """The server's own bots do not play on for nobody."""
        return all(member.is_server_bot for member in self.seats)

    def _game_start(self, seat: int | None) -> dict[str, Any]:
        scenario, allies = self.scenario, self._chat.team_channel(seat)
        return {
            "playerIndex": SPECTATOR if seat is None else seat,
            "playerColors": list(range(len(self.names))),
            "replay_id": self.id,
            "chat_room": self._chat.channel,
            **({"team_chat_room": allies} if allies else {}),
            "usernames": self.names,
            **({"teams": list(scenario.teams)} if scenario.teams else {}),
            "game_type": self.kind,
            "swamps": list(scenario.swamps),
            "deserts": list(scenario.deserts),
            "lights": list(scenario.lights),
            "options": self.options.in_game(),
            **dict.fromkeys(("chessClock", "chessClockConfig", "queue_chat")),
        }

    def _report(self, *, name_winners: bool = True) -> None:
        """Losses first, then the update, then the end if it has come."""
        board, live = self.board, self.live
        died = board.deaths[self._deaths_reported :]
        self._deaths_reported += len(died)
        leaderboard = scores(live, Modifier.SILENT_WAR in self.options.modifiers)
        warned = {row["i"] for row in leaderboard if "warn_afk" in row}
        shared = {"scores": leaderboard, "turn": board.turn}
        fogless = {member for member, seat in self.seats.items() if self._sees_all(seat)}
        unfogged = shared | {"rawVisible": sight(board)} if fogless else shared
        for member, seat in self.seats.items():
            if seat is not None and seat in died:
                self._tell(member, "game_lost", self._cause_of_death(seat))
            if seat in warned and seat not in self._warned:
                self._tell(member, "afk_warning")
            common, viewpoint = (unfogged, None) if member in fogless else (shared, seat)
            update = self._viewers[member].changes(board, viewpoint)
            index = 0 if seat is None else live.queues[seat].attack_index
            self._tell(member, "game_update", common | update | {"attackIndex": index})
        self._warned = warned
        if board.over or self._is_deserted:
            self._end(name_winners)

    def _end(self, name_winners: bool = False) -> None:
        if self.ended.is_set():
            return
        self.ended.set()
        self._chat.is_recorded, winners = False, self.board.winners
        for member, seat in self.seats.items():
            if seat in winners:
                self._tell(member, "game_won")
        if winners and name_winners:
            names = " and ".join(self.names[seat] for seat in winners)
            text = f"{names} {'wins' if len(winners) == 1 else 'win'}!"
            plain = {"multiText": None, "multiColors": None}
            self._chat.announce(text, playerColor=winners[0], turn=self.board.turn, **plain)
        for member in self.seats:
            self._tell(member, "game_over")

    def _sees_all(self, seat: int | None) -> bool:
        """Not while a teammate is alive, who could be told."""
        board = self.board
        if seat is None:
            return True
        if self.kind == "custom" and self.options.defeat_spectate and not board.alive[seat]:
            return board.over or not board.alive[board.teams == board.teams[seat]].any()
        return board.over

    def _cause_of_death(self, seat: int) -> dict[str, Any]:
        if all(each.player != seat for each in self.live.departures):
            for _, captor, victim in self.board.captures:
                if victim == seat:
                    return {"killer": captor}
        return {"surrender": True, **({"afk": True} if seat in self.live.kicked else {})}

    @staticmethod
    def _tell(member: Member, event: str, payload: Any = None) -> None:
        """A game's events have two arguments, the last one null. Bots unpack exactly that many."""
        member.send(event, payload, None)
