"""One game on the server, from `pre_game_start` to `game_over`."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

from sparring.games.generals.board import Board
from sparring.games.generals.live import Kick, LiveGame, MoveQueue
from sparring.games.generals.moves import Move
from sparring.games.generals.online.protocol import HALF_TURN, OFFICIAL_SPEED, SPECTATOR
from sparring.games.generals.online.server.lobbies import Lineup
from sparring.games.generals.online.server.members import Member
from sparring.games.generals.online.server.updates import Viewer, scores
from sparring.games.generals.scenario import Modifier, Scenario

QUEUE_LIMIT = 1000
_COUNTDOWN = 1.5
_GOLDEN = (1 + 5**0.5) / 2
_KEPT_LINES = 2000
"""Of chat, and of pings, in the replay."""
_KICKS = {"1v1": Kick.DUEL, "classic": Kick.CUSTOM, "custom": Kick.CUSTOM, "2v2": Kick.TEAM}


class Match:
    """`players` are the lineup's, with the server's bots filled in."""

    def __init__(self, id: str, lineup: Lineup, players: Sequence[Member]) -> None:
        self.id, self.kind, self.options = id, lineup.kind, lineup.options
        self.names = [player.name for player in players]
        self.seats: dict[Member, int | None] = dict.fromkeys(lineup.spectators)
        """Whoever has not left. A spectator's seat is None."""
        self.seats |= {player: seat for seat, player in enumerate(players)}
        self.began: float | None = None
        """When the first update was due, on the event loop's clock. Before it, no board."""
        self.ended = asyncio.Event()
        self._viewers = {member: Viewer() for member in self.seats}
        self._teams = list(lineup.teams or range(1, 1 + len(players)))
        self._deaths_reported = 0
        self._warned: set[int] = set()
        self._chat, self._pings = list[list[Any]](), list[list[int]]()

    @property
    def extras(self) -> dict[str, Any]:
        """For the replay."""
        sliders = ["city_density", "mountain_density", "swamp_density", "city_fairness"]
        sliders += ["spawn_fairness", "desert_density", "lookout_density", "observatory_density"]
        return {
            "chat": list(self._chat),
            "pings": list(self._pings),
            "playerColors": list(range(len(self.names))),
            "settings": [getattr(self.options, name) for name in ("game_speed", *sliders)],
        }

    async def count_down(self) -> None:
        for member in self.seats:
            member.send("pre_game_start")
        wait = asyncio.sleep(_COUNTDOWN * min(1, OFFICIAL_SPEED / self.options.game_speed))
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
        self.began = due = loop.time()
        for member, seat in self.seats.items():
            self._tell(member, "game_start", self._game_start(seat))
        period = HALF_TURN / speed
        while not self.ended.is_set():
            self.live.step()
            self._report()
            # After a hold-up there is no burst of half-turns: players need time to answer.
            due = max(due + period, loop.time() + period / 2)
            await self._rest(due)

    def end(self) -> None:
        if not self.ended.is_set():
            self.ended.set()
            winners = self.board.winners
            for member, seat in self.seats.items():
                if seat in winners:
                    self._tell(member, "game_won")
            for member in self.seats:
                self._tell(member, "game_over")

    def is_playing(self, member: Member) -> bool:
        seat = self.seats[member]
        if seat is None or self.ended.is_set():
            return False
        return self.began is None or bool(self.board.alive[seat])

    def queue_of(self, member: Member) -> MoveQueue | None:
        seat = self.seats[member]
        return self.live.queues[seat] if seat is not None and self.began is not None else None

    def attack(self, member: Member, move: Move, index: int) -> None:
        """The queue is the sender's own, and the board accepts only moves from their own tiles."""
        if (queue := self.queue_of(member)) is not None and len(queue) < QUEUE_LIMIT:
            queue.append(move, index)

    def surrender(self, member: Member) -> None:
        if self._eliminate(member):
            self._report()

    def leave(self, member: Member) -> None:
        died = self._eliminate(member)
        del self.seats[member], self._viewers[member]
        if died and self.board.over:
            self._report()
        elif self.began is not None and self._is_deserted:
            self.end()

    def chat(self, member: Member, channel: str, text: str, prefix: str) -> None:
        seat, listeners = self.seats[member], list(self.seats)
        if seat is not None and channel == self._team_channel(seat):
            listeners = self._team_of(seat)
        elif channel != self._channel:
            return
        elif seat is None and not self.options.spectate_chat:
            listeners = [each for each in listeners if self.seats[each] is None]
        elif seat is not None and len(self._chat) < _KEPT_LINES and not self.ended.is_set():
            self._chat.append([text, prefix, seat, self.board.turn])
        message = {"username": member.name, "text": text, "prefix": prefix, "turn": self.board.turn}
        if seat is not None:
            message["playerColor"] = seat
        for listener in listeners:
            listener.send("chat_message", channel, message)

    def ping(self, member: Member, tile: int) -> None:
        if (seat := self.seats[member]) is None or not 0 <= tile < self.board.army.size:
            return
        if len(self._pings) < _KEPT_LINES:
            self._pings.append([seat, self.board.turn, tile])
        for mate in self._team_of(seat):
            if mate is not member:
                mate.send("ping_tile", tile, seat)

    async def _rest(self, until: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(until):
                await self.ended.wait()

    @property
    def _channel(self) -> str:
        return f"game_{self.id}"

    def _team_channel(self, seat: int) -> str | None:
        team = self._teams[seat]
        return f"game_{self.id}_team_{team}" if self._teams.count(team) > 1 else None

    def _team_of(self, seat: int) -> list[Member]:
        return [
            member
            for member, other in self.seats.items()
            if other is not None and self._teams[other] == self._teams[seat]
        ]

    @property
    def _is_deserted(self) -> bool:
        """The server's own bots do not play on for nobody."""
        return all(member.is_server_bot for member in self.seats)

    def _eliminate(self, member: Member) -> bool:
        seat = self.seats[member]
        if seat is None or self.began is None or not self.is_playing(member):
            return False
        self.live.surrender(seat)
        return True

    def _game_start(self, seat: int | None) -> dict[str, Any]:
        scenario, allies = self.scenario, None if seat is None else self._team_channel(seat)
        return {
            "playerIndex": SPECTATOR if seat is None else seat,
            "playerColors": list(range(len(self.names))),
            "replay_id": self.id,
            "chat_room": self._channel,
            **({"team_chat_room": allies} if allies else {}),
            "usernames": self.names,
            **({"teams": list(scenario.teams)} if scenario.teams else {}),
            "game_type": self.kind,
            "swamps": list(scenario.swamps),
            "deserts": list(scenario.deserts),
            "lights": list(scenario.lights),
            "options": self.options.model_dump(mode="json"),
        }

    def _report(self) -> None:
        """Losses first, then the update, then the end if it has come."""
        board, live = self.board, self.live
        died = board.deaths[self._deaths_reported :]
        self._deaths_reported += len(died)
        leaderboard = scores(live, Modifier.SILENT_WAR in self.options.modifiers)
        warned = {row["i"] for row in leaderboard if "warn_afk" in row}
        shared = {"scores": leaderboard, "turn": board.turn}
        if board.turn == 1:
            shared["stars"] = [0] * board.players
        for member, seat in self.seats.items():
            if seat is not None and seat in died:
                self._tell(member, "game_lost", self._cause_of_death(seat))
            if seat in warned and seat not in self._warned:
                self._tell(member, "afk_warning")
            viewpoint = None if seat is None or self._sees_all(seat) else seat
            update = self._viewers[member].changes(board, viewpoint, list(self.scenario.deserts))
            index = 0 if seat is None else live.queues[seat].attack_index
            self._tell(member, "game_update", shared | update | {"attackIndex": index})
        self._warned = warned
        if board.over or self._is_deserted:
            self.end()

    def _sees_all(self, seat: int) -> bool:
        """Not while a teammate is alive, who could be told."""
        board = self.board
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
