"""A causal transformer over (return, state, action) tokens, which points at a move on the board."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring.games.generals.learn.actions import PER_TILE
from sparring.games.generals.learn.features.names import plane_names
from sparring.games.generals.learn.nets import Steps
from sparring.games.generals.learn.transformer.tokens import ACTION_SIZE, PLANES, SCALARS

HEADS = 4
_NAMES = plane_names(PLANES)
_LAST_TARGET = _NAMES.index("last_target")
_TILE_FEATURES = 16
_NO_STACK = -4.0  # The logit of a move from a tile that has nothing to send.


class DecisionTransformer(nn.Module):
    """Tensors lead with (windows, steps), where a window is a run of one player's decisions."""

    def __init__(self, context: int, width: int, layers: int) -> None:
        super().__init__()
        self.tiles = nn.Linear(len(_NAMES), _TILE_FEATURES)
        self.state = nn.Linear(2 * _TILE_FEATURES + len(_NAMES), width)
        # The embeddings of actions, returns and positions. Checkpoints hold them by these names.
        self.deed = nn.Linear(ACTION_SIZE, width)
        self.wish = nn.Linear(1, width)
        self.places = nn.Parameter(0.1 * torch.randn(context, 3, width))
        self.blocks = nn.Sequential(*(_Block(width) for _ in range(layers)), nn.LayerNorm(width))
        self.steps = Steps(_NAMES[:SCALARS], 0, width)
        self.onward = nn.Linear(width, PER_TILE)
        self.wait = nn.Linear(width, 1)

    def forward(self, returns: Tensor, planes: Tensor, actions_taken: Tensor) -> Tensor:
        """Unmasked logits for each step's action. No step sees its own action, or a later one."""
        pixels = planes.flatten(0, 1).permute(0, 2, 3, 1).contiguous()
        states = self.summarise(pixels).unflatten(0, returns.shape)  # type: ignore[no-untyped-call]
        intents = self.attend(returns, states, actions_taken)
        return self.point(pixels, intents.flatten(0, 1)).reshape(*returns.shape, -1)

    def summarise(self, pixels: Tensor) -> Tensor:
        """One token for each board: its tiles pooled, and the tile that the last move reached."""
        tiles = pixels.flatten(1, 2)
        features = self.tiles(tiles).relu()
        cursor = torch.bmm(tiles[:, None, :, _LAST_TARGET].contiguous(), tiles[..., :SCALARS])[:, 0]
        parts = 4 * features.mean(1), features.max(1).values, cursor, tiles[:, 0, SCALARS:]
        state: Tensor = self.state(torch.cat(parts, 1))
        return state

    def attend(self, returns: Tensor, states: Tensor, actions_taken: Tensor) -> Tensor:
        """What the transformer makes of each state token."""
        tokens = torch.stack((self.wish(returns[..., None]), states, self.deed(actions_taken)), 2)
        outputs: Tensor = self.blocks((tokens + self.places).flatten(1, 2))
        return outputs[:, 1::3]

    def point(self, pixels: Tensor, intents: Tensor) -> Tensor:
        # Only the past knows which way is straight on, so it scores the last mover's directions.
        onward = pixels.flatten(1, 2)[..., _LAST_TARGET, None] * self.onward(intents)[:, None]
        logits = onward.flatten(0, 1).float() + _NO_STACK
        stacks, scores = self.steps(pixels, None, intents)
        logits = logits.scatter_add(0, stacks, scores.float())
        return torch.cat((logits.reshape(pixels.shape[0], -1), self.wait(intents).float()), 1)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.asking = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.answer = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        windows, length, width = x.shape
        parts = self.asking(x).reshape(windows, length, 3, HEADS, width // HEADS)
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.answer(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(x)  # type: ignore[no-any-return]


class OneStep(nn.Module):
    """The form that a bot runs: earlier boards come as the tokens that were made of them."""

    def __init__(self, net: DecisionTransformer) -> None:
        super().__init__()
        self.net = net

    def forward(
        self, planes: Tensor, returns: Tensor, states: Tensor, actions_taken: Tensor, now: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logits and the token of `planes`. `now` is 1 at their step, and 0 at the others."""
        pixels = planes.permute(0, 2, 3, 1)
        state = self.net.summarise(pixels)
        states = states + now[:, None] * (state - states)
        intents = self.net.attend(returns[None], states[None], actions_taken[None])[0]
        return self.net.point(pixels, now[None] @ intents), state
