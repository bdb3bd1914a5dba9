"""What any generals.io bot needs: paths, a memory, beliefs, gathers, threats and kills.

`Kit` offers it all to plain Python. The modules beside it hold the kernels, which a bot's own
kernels may call on `Kit.states[0]`.
"""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

if TYPE_CHECKING:
    from sparring.games.generals.kit.plans import Plan, Threat
    from sparring.games.generals.kit.queue import MoveQueue
    from sparring.games.generals.kit.state import FAR
    from sparring.games.generals.kit.tools import Kit
else:
    __getattr__ = lazy_names(
        __name__, {"plans": "Plan Threat", "queue": "MoveQueue", "state": "FAR", "tools": "Kit"}
    )

__all__ = ["FAR", "Kit", "MoveQueue", "Plan", "Threat"]
