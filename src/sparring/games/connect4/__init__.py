"""Connect 4: the rules, the solver and bots."""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

if TYPE_CHECKING:
    from sparring.games.connect4.position import Position
    from sparring.games.connect4.scores import verdict
    from sparring.games.connect4.solver.solver import OutOfTimeError, Solver
else:
    __getattr__ = lazy_names(
        __name__,
        {"position": "Position", "scores": "verdict", "solver.solver": "OutOfTimeError Solver"},
    )

__all__ = ["OutOfTimeError", "Position", "Solver", "verdict"]
