import itertools

import numpy as np
import pytest
import torch

from sparring import SparringError
from sparring.games.generals.learn.loader import Loader, data_loader


def keys(batches):
    return [
        key
        for each in batches
        for key in zip(each.game.tolist(), each.player.tolist(), each.turn.tolist(), strict=True)
    ]


@pytest.mark.parametrize("wait", [False, True])
def test_an_epoch_has_each_sample_once_and_legal_under_its_symmetry(data, wait):
    loader = Loader(data, wait=wait)
    batches = list(loader)
    counts, found = data.summary()["splits"]["train"], keys(batches)
    assert len(set(found)) == len(found) == counts["moves"] + wait * counts["waits"]
    assert {game for game, _, _ in found} == set(data.games("train"))
    assert {each.planes.shape[1:] for each in batches} == {(60, 8, 9), (60, 9, 8)}
    for each in batches:
        assert each.mask[np.arange(len(each.action)), each.action].all()
        assert (each.turn[each.action == 8 * 72] < 50).all()
    again = keys(loader)
    assert again != found
    assert sorted(again) == sorted(found)


def test_a_stream_goes_on_where_it_stopped(data):
    loader = Loader(data, "validation", 64, seed=5)
    expected = next(itertools.islice(loader.stream(), 30, None))
    assert all(map(np.array_equal, next(loader.stream(30)), expected))


def test_padding_gives_8192_moves_and_refuses_a_larger_map_by_name(data):
    batch = next(iter(Loader(data, batch_size=16, pad=32, planes="basic")))
    assert batch.planes.shape[1:] == (12, 32, 32)
    assert batch.mask.shape[1] == 8192 + 1
    assert batch.mask[np.arange(len(batch.action)), batch.action].all()
    assert not batch.planes[:, :, 9:].any()
    with pytest.raises(SparringError, match="is 9×8, which does not fit in 8×8"):
        Loader(data, pad=8)


def test_the_workers_of_a_data_loader_share_an_epoch(data):
    batches = list(data_loader(data.path, "validation", workers=2))
    assert isinstance(batches[0].planes, torch.Tensor)
    assert sorted(keys(batches)) == sorted(keys(Loader(data, "validation")))
