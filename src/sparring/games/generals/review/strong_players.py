"""Means over the ladder games between players of 75 stars or more that Matej Straka collected.

They are of both players of 2,875 games, after each bonus from half-turn 50 to 750, in the games
that lasted so long. `python benchmarks/review.py --strong REPLAYS` measures them.
"""

STRONG_PLAYERS = {
    "Land": (
        23.8, 40.8, 51.9, 60.7, 67.5, 72.8, 77.5, 81.3,
        85.2, 88.7, 91.9, 94.7, 96.7, 98.7, 101.5,
    ),
    "Army": (
        49.5, 91.9, 128.3, 164.0, 203.3, 239.3, 276.0, 311.4,
        347.6, 383.5, 413.4, 440.8, 460.4, 487.8, 501.5,
    ),
    "Cities": (
        0.0, 0.0, 0.25, 0.61, 0.97, 1.26, 1.51, 1.74,
        1.99, 2.21, 2.44, 2.54, 2.65, 2.74, 2.81,
    ),
    "Wasted moves": (
        0.0, 2.53, 4.92, 7.47, 9.88, 12.5, 15.2, 17.9,
        20.4, 23.1, 25.5, 27.9, 29.2, 31.0, 33.1,
    ),
}  # fmt: skip
