from sparring.games.generals.kit.state import CITY, ENEMY, FREE, MOUNTAIN, NEVER, OBSTACLE, WALL
from tests.generals.kit.watching import Watcher


def test_an_obstacle_is_known_once_it_has_been_seen():
    watcher = Watcher("A9 . 40c . #\n. . # . B1")
    assert watcher.plane("ground")[[2, 7]].tolist() == [OBSTACLE, OBSTACLE]
    watcher.play((0, 1))
    assert watcher.plane("ground")[[2, 7, 4]].tolist() == [CITY, MOUNTAIN, OBSTACLE]
    assert watcher.plane("side")[[2, 7, 4]].tolist() == [FREE, WALL, WALL]


def test_a_general_stays_known_and_grows_under_the_fog():
    watcher = Watcher("A1 . . a1 B9", turn=10)
    watcher.play(theirs=(4, 3))
    watcher.play(times=9)
    assert not watcher.plane("visible")[4]
    assert watcher.theirs["general"] == 4
    assert watcher.plane("army")[3:].tolist() == watcher.board.army[0, 3:].tolist() == [7, 6]


def test_a_tile_that_vanishes_is_the_attackers():
    watcher = Watcher("A1 . . a3 b20 . B1", turn=10)
    watcher.play(theirs=(4, 3))
    assert watcher.plane("side")[3] == ENEMY
    assert watcher.plane("army")[3:5].tolist() == [16, 1]


def test_contact_and_what_they_have_seen_of_us():
    watcher = Watcher("A1 a1 . b5 . B1", turn=20)
    assert watcher.theirs["contact_turn"] == NEVER
    watcher.play(theirs=(3, 2))
    contact = watcher.theirs[["contact_tile", "contact_turn", "contact_land"]]
    assert contact.tolist() == (2, 21, 3)
    assert watcher.plane("exposed")[:2].tolist() == [False, True]
