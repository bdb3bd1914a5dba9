import pytest

from tests import shared


@pytest.mark.parametrize(("folder", "outcome"), [(".", pytest.fail), ("absent", pytest.skip)])
def test_missing_data_skips_only_where_there_is_none(tmp_path, monkeypatch, folder, outcome):
    monkeypatch.setattr(shared, "SHARED", tmp_path / folder)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        shared.outside("games.txt")
    assert raised.type is outcome.Exception
