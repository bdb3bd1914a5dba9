"""Gymnasium and PettingZoo environments. Importing this registers `sparring/Generals-v0`,
`sparring/Connect4-v0`, `sparring/Snake-v0` and `sparring/Duel-v0`.
"""

from sparring.core.errors import from_extra

with from_extra("rl", "An RL environment"):
    import gymnasium

    from sparring.envs.multi import aec_env, parallel_env
    from sparring.envs.policy import PolicyBot

__all__ = ["PolicyBot", "aec_env", "parallel_env"]

for _game, _vector in {
    "generals": f"{__name__}.vector.generals:GeneralsVector",
    "connect4": None,
    "snake": f"{__name__}.vector.snake:SnakeVector",
    "duel": None,
}.items():
    gymnasium.register(
        f"sparring/{_game.title()}-v0",
        entry_point=f"{__name__}.single:Environment",
        vector_entry_point=_vector,
        kwargs={"game": _game},
    )
