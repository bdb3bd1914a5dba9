"""Gymnasium and PettingZoo environments. Importing this registers `sparring/Generals-v0`,
`sparring/Connect4-v0`, `sparring/Snake-v0` and `sparring/Duel-v0`.
"""

from sparring.core.errors import from_extra

with from_extra("rl", "An RL environment"):
    import gymnasium

    from sparring.envs.multi import aec_env, parallel_env
    from sparring.envs.policy import PolicyBot

__all__ = ["PolicyBot", "aec_env", "parallel_env"]

for _game, _batched in {"generals": True, "connect4": False, "snake": True, "duel": False}.items():
    gymnasium.register(
        f"sparring/{_game.title()}-v0",
        entry_point=f"{__name__}.single:Environment",
        vector_entry_point=f"{__name__}.make_vector:make_vector" if _batched else None,
        kwargs={"game": _game},
    )
