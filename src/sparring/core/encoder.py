"""Views as arrays and moves as numbers: all that learning needs to know about a game."""

import copy
import functools
import inspect
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Generic, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Game, MoveT, State, ViewT
from sparring.core.errors import MissingPartError, UsageError
from sparring.core.options import Options
from sparring.core.outcome import Outcome
from sparring.core.registry import AnyGame, resolve

Floats: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]

_LARGEST = float(np.finfo(np.float32).max)


class Encoder(ABC, Generic[ViewT, MoveT]):
    """Turns one seat's views into arrays, and numbers its moves.

    Each seat gets a new encoder for each game. It knows only the views that it is shown, and may
    remember them. A simple game gives `shape`, `actions`, `observe`, `action` and `move`. The rest
    is optional.
    """

    shape: tuple[int, ...]
    """The shape of an observation."""
    actions: int
    """The number of actions, which is the length of a mask."""
    action_parts: tuple[int, ...] = ()
    """If an action is a list of choices: the size of each. They add up to `actions`."""
    bounds: tuple[float, float] = -_LARGEST, _LARGEST
    """The least and greatest value in an observation. Overriding `observe` resets them."""

    Options: ClassVar[type[Options]] = Options
    """A subclass of `Options` with the encoder's settings. The values are in `self.options`."""
    game_defaults: ClassVar[Mapping[str, object]] = {}
    """Options of the game, where an environment needs other defaults than a match."""
    opponent: ClassVar[str] = "random"
    """The BOT that an environment plays against, unless it is given another."""
    truncations: ClassVar[tuple[str, ...]] = ()
    """The reasons of those outcomes that only cut an episode short."""
    render_fps: ClassVar[int] = 2
    """The frames a second at which `render` is meant to be watched."""
    vector_env: ClassVar[str | None] = None
    """The `module:Class` that steps many games in kernels. Subclasses do not inherit it."""
    search: ClassVar[str | None] = None
    """The `module:Class` of a compiled `Puct`. Subclasses do not inherit it."""

    def __init__(self, game: Game[ViewT, MoveT], seat: int) -> None:
        self.game, self.seat = game, seat

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """What a parent knew about its own arrays would be wrong for those of a subclass."""
        super().__init_subclass__(**kwargs)
        parent = next(base for base in cls.__bases__ if issubclass(base, Encoder))
        stale = {
            "vector_env": True,
            "search": True,
            "bounds": cls.observe is not parent.observe,
            "observe_batch": cls.observe is not parent.observe or cls.mask is not parent.mask,
        }
        for name in stale.keys() - vars(cls).keys():
            if stale[name]:
                setattr(cls, name, vars(Encoder)[name])

    @classmethod
    def with_options(cls, game: Game[ViewT, MoveT], seat: int, options: Any) -> Self:
        """As `cls(game, seat)`, with `self.options` set by the time that `__init__` runs."""
        encoder = cls.__new__(cls)
        vars(encoder).update(game=game, seat=seat, options=options)
        cls.__init__(encoder, game, seat)
        return encoder

    @functools.cached_property
    def options(self) -> Any:
        """An instance of `Options`."""
        return self.Options()

    @abstractmethod
    def observe(self, view: ViewT) -> Floats:
        """Return the observation, as float32. It gets each of the seat's views once, in order."""

    def action(self, view: ViewT, move: MoveT) -> Any:
        """Return the number of a move."""
        raise UsageError(f"The encoder {type(self).__name__} lacks `action`.")

    @abstractmethod
    def move(self, view: ViewT, action: Any) -> MoveT:
        """Return the move that an action stands for."""

    def mask(self, view: ViewT) -> Mask:
        """Return which actions are legal. Those of `action_parts` lie end to end."""
        if not self.game.has("legal_moves"):
            raise MissingPartError(self.game.name, "legal_moves", "An encoder without `mask`")
        mask = np.zeros(self.actions, np.bool_)
        sizes = self.action_parts or (self.actions,)
        starts = [sum(sizes[:part]) for part in range(len(sizes))]
        for move in self.game.legal_moves(view):
            action = self.action(view, move)
            choices = action if self.action_parts else (action,)
            for choice, start, size in zip(choices, starts, sizes, strict=True):
                if not (isinstance(choice, int | np.integer) and 0 <= choice < size):
                    raise UsageError(
                        f"{type(self).__name__}.action gave {choice!r} for the move {move!r}, "
                        f"where an int from 0 to {size - 1} is needed."
                    )
                mask[start + choice] = True
        return mask

    def decides(self, view: ViewT) -> bool:
        """Whether this step needs a decision. It is asked before `observe`."""
        return True

    def skip(self, view: ViewT) -> MoveT:
        """Called in place of `observe` where no decision is needed. Gives the move to make."""
        self.observe(view)
        return self.game.legal_moves(view)[0]

    def follow(self, view: ViewT, move: MoveT) -> None:
        """After `skip`, a teacher's move in that step, which the next `action` may take in."""

    def reward(self, view: ViewT, outcome: Outcome | None) -> float:
        """Return what was earned since the last call. `outcome` is None until the end."""
        return 0.0 if outcome is None else 2 * outcome.scores[self.seat] - 1

    def symmetries(
        self, observation: Floats, policy: NDArray[Any]
    ) -> list[tuple[Floats, NDArray[Any]]]:
        """All examples that are as true as this one, itself first.

        `policy` is anything with an entry for each action, such as probabilities or a mask.
        """
        return [(observation, policy)]

    def critic_features(self, state: State[ViewT, MoveT]) -> Floats:
        """What a critic may know in training beyond the observation. A policy never gets it."""
        return np.zeros(0, np.float32)

    @classmethod
    def observe_batch(cls, encoders: Sequence[Self], views: Sequence[ViewT]) -> tuple[Floats, Mask]:
        """`observe` and `mask` of each encoder with its view, stacked. They share their options."""
        pairs = list(zip(encoders, views, strict=True))
        observations = np.array([encoder.observe(view) for encoder, view in pairs], np.float32)
        return observations, np.array([encoder.mask(view) for encoder, view in pairs], np.bool_)

    def render(self, view: ViewT) -> Any:
        """RGB pixels, or a Pillow image. None leaves the picture to `Game.grid`."""
        return None

    def copy(self) -> Self:
        """An encoder that remembers the same, and goes on by itself."""
        return copy.deepcopy(self, {id(self.game): self.game, id(self.options): self.options})


def encoder_class(game: AnyGame, encoder: object = None) -> type[Encoder[Any, Any]]:
    """`encoder`, which is a class or `module:Class`, or else the game's own."""
    if encoder is None and (encoder := game.encoder) is None:
        raise MissingPartError(game.name, "encoder", "Reinforcement learning")
    try:
        found = resolve(encoder)
    except (ValueError, AttributeError, ModuleNotFoundError) as error:
        raise UsageError(f"The encoder {encoder} cannot be imported: {error}.") from None
    if not (inspect.isclass(found) and issubclass(found, Encoder)):
        raise UsageError(f"An encoder is a subclass of `sparring.Encoder`, not {found!r:.80}.")
    if lacking := sorted(found.__abstractmethods__):
        raise UsageError(f"The encoder {found.__name__} lacks `{'` and `'.join(lacking)}`.")
    return found


def grid_symmetries(
    rows: int, columns: int, directions: Sequence[tuple[int, int]] = ()
) -> Iterator[tuple[Callable[[NDArray[Any]], NDArray[Any]], list[int]]]:
    """The 8 symmetries of a square or the 4 of a rectangle, the identity first.

    Each is a function of an array's last two axes, and for each of `directions`, which are steps
    down and right, the index of the one that turns into it.
    """
    for swap, down, right in itertools.product(range(1 + (rows == columns)), (1, -1), (1, -1)):
        sources = ((x, y) if swap else (y, x) for y, x in directions)
        order = [directions.index((y * down, x * right)) for y, x in sources]
        yield functools.partial(_transformed, swap, down, right), order


def _transformed(swap: int, down: int, right: int, planes: NDArray[Any]) -> NDArray[Any]:
    flipped = planes[..., ::down, ::right]
    return (flipped.swapaxes(-1, -2) if swap else flipped).copy()
