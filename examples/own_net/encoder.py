"""generals.io's encoder with one more plane: where there is room to expand.

    sparring match generals planner planner --games 40
    sparring generals train clone runs/mine --data run:1 --minutes 5 \\
        --encoder examples/own_net/encoder.py --net examples/own_net/net.py
    sparring generals train ppo runs/better --start runs/mine --minutes 10
    sparring match generals runs/better/model.onnx random
"""

import numpy as np
from scipy.ndimage import uniform_filter

from sparring.games.generals.encoder import GeneralsEncoder


class RoomEncoder(GeneralsEncoder):
    def __init__(self, game, seat):
        super().__init__(game, seat)
        planes, rows, columns = self.shape
        self.shape = planes + 1, rows, columns

    def observe(self, view):
        planes = super().observe(view)
        free = np.isin(view.owner, (view.NEUTRAL, view.FOG)) & ~view.cities
        room = uniform_filter(free.astype(np.float32), 5, mode="constant")  # Its share of 5×5.
        # Maps vary in size. `fit` pads or cuts a plane as it did the others.
        return np.concatenate([planes, self.fit(room[None])])
