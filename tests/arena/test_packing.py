import os

from sparring.arena.bots import packing


def test_copies_of_entries_leave_the_cache_once_they_are_long_unused(write):
    def copy(letter):
        return packing.unpacked(letter * 32, {"bot.py": b""})

    used, unused = copy("a"), copy("b")
    for folder in used, unused:
        os.utime(folder, (0, 0))
    assert copy("a") == used
    assert {copy("c"), used} == set(used.parent.iterdir())
