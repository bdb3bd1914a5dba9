import json
import signal
import subprocess
import sys
from random import Random

import pytest

from sparring import SparringError
from sparring.games.connect4 import OutOfTimeError, Position, Solver, verdict
from sparring.games.connect4.score_table import ScoreTable
from sparring.games.connect4.solver.book import levels
from sparring.games.connect4.solver.solver import BOOK
from tests.connect4 import reference
from tests.shared import outside


@pytest.fixture(scope="module")
def solver():
    return Solver(book=False)


def known(name):
    lines = outside(f"connect4/Test_{name}").read_text().splitlines()
    return [(moves, int(score)) for moves, score in map(str.split, lines)]


@pytest.mark.parametrize("book", [False, True])
@pytest.mark.parametrize("name", ["L3_R1", "L2_R1", "L2_R2", "L1_R1"])
def test_the_quick_sets_score_right(name, book):
    solver, positions = Solver(book=book), known(name)
    assert [(moves, solver.score(moves)) for moves, _ in positions] == positions


def test_the_book_agrees_with_the_hard_sets():
    solver = Solver()
    early = [pair for name in ("L1_R2", "L1_R3") for pair in known(name) if len(pair[0]) <= 8]
    assert len(early) > 500
    assert [(moves, solver.score(moves)) for moves, _ in early] == early
    assert solver.nodes == 0


def test_the_book_is_whole_and_small():
    assert len(ScoreTable.load(BOOK, "book")) == 129_498
    assert BOOK.stat().st_size < 2_000_000
    assert list(Solver().column_scores("").values()) == [-2, -1, 0, 1, 0, -1, -2]


@pytest.mark.parametrize("size", [(7, 6), (6, 5), (5, 7), (8, 7), (9, 4), (12, 3), (2, 12)])
def test_every_answer_is_that_of_a_plain_search(solver, size):
    rng = Random(2)
    for number in range(24):
        position = reference.random_position(rng, 9 + number % 4, *size)
        score = reference.score(position)
        columns = {c: -reference.score(position.play(c)) for c in position.legal_moves()}
        assert solver.score(position, weak=True) == (score > 0) - (score < 0)
        assert solver.score(position) == solver.score(position.mirrored()) == score
        assert solver.column_scores(position) == columns
        assert solver.best_moves(position) == [c for c in columns if columns[c] == score]
        line = solver.best_line(position)
        end = Position([*position.moves, *line], *size)
        assert end.is_over
        assert reference.score(end) * (-1) ** len(line) == score


@pytest.mark.parametrize(
    ("size", "sign"), [((4, 4), 0), ((5, 4), 0), ((5, 5), 0), ((6, 4), -1), ((6, 6), -1)]
)
def test_small_boards_have_their_published_results(solver, size, sign):
    assert solver.score(Position("", *size), weak=True) == sign


@pytest.mark.parametrize(
    ("moves", "score", "words"),
    [
        ("226744515337", 7, "Red wins in 9"),
        ("475772722323", 4, "Red wins in 12"),
        ("211131416572345677654327654322345677654321"[:-1], 1, "Yellow wins in 1"),
        ("211131416572345677654327654322345677654321", -1, "Yellow has won"),
        ("112233", 18, "Red wins in 1"),
        ("44553", -18, "Red wins in 1"),
    ],
)
def test_positions_that_broke_other_programs(solver, moves, score, words):
    assert solver.score(moves) == score
    assert verdict(Position(moves), score) == words


def test_a_solver_is_still_right_after_running_out_of_time(solver):
    with pytest.raises(OutOfTimeError):
        solver.score("", seconds=0.01)
    assert solver.score("226744515337") == 7


def test_it_runs_on_a_processor_without_vectors(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    command = [sys.executable, "-m", "sparring", "connect4", "solve", "226744515337"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith(
        "226744515337 7"
    )


def test_solve_gives_scores_moves_and_the_line(cli):
    answer = json.loads(
        cli("connect4", "solve", "4,4,5,5", "--best", "--columns", "--line", "--json").stdout
    )
    assert (answer["moves"], answer["score"], answer["best"]) == ("4455", 18, [3, 6])
    assert (answer["columns"][2], len(answer["line"])) == (18, 3)
    assert {"nodes", "seconds"} < answer.keys()
    assert cli("connect4", "solve", "").stdout == "(empty) 1  Red wins in 21\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_read_as_people_write_it_on_every_core(cli, tmp_path, encoding):
    lines = [
        "226744515337 7",
        "",
        "# a note",
        "4,7,5,7,7,2,7,2,2,3,2,3 4",
        "44553 -18",
        "480",
        "4455",
    ]
    (tmp_path / "some.txt").write_text("\r\n".join(lines), encoding)
    result = cli("connect4", "solve", "--file", "some.txt", "--workers", "2")
    assert [line.split()[1] for line in result.stdout.splitlines()] == ["7", "4", "-18", "18"]
    assert result.exit_code == 1
    assert "line 6, 480: Move 2: there is no column 8" in result.stderr


def test_standard_input_is_read_and_a_time_limit_is_an_error_for_that_line(launch):
    process = launch(
        "connect4", "solve", "--json", "--no-book", "--time-limit", "0.05", "--workers", "0",
        stdin=subprocess.PIPE,
    )  # fmt: skip
    slow, quick = map(json.loads, process.communicate("4\n112233\n")[0].splitlines())
    assert ("time limit" in slow["error"], quick["score"], process.returncode) == (True, 18, 1)


def test_ctrl_c_reaches_a_search(launch, write):
    write("two.txt", "1,1,2,2,3,3\n4")
    flags = "--set", "width=8", "--set", "height=7", "--workers", "0"
    process = launch("connect4", "solve", "--file", "two.txt", *flags)
    assert "Red wins in 1" in process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130


def test_a_book_is_built_resumed_and_used(cli, solver, tmp_path):
    size = "--set", "width=5", "--set", "height=4"
    build = "connect4", "book", *size, "--plies", "3", "--table", "16", "--workers", "0"
    assert cli(*build).exit_code == 0
    path = tmp_path / "connect4.book"
    book, whole = ScoreTable.load(path, "book"), path.read_bytes()
    positions = [each for level in levels(Position("", 5, 4), 3) for each in level]
    with_book = Solver(book=path)
    assert [with_book.score(each) for each in positions] == list(map(solver.score, positions))
    assert (len(book), with_book.nodes) == (len(positions), 0)

    ScoreTable("book", 5, 4, book.keys[::2], book.scores[::2]).save(path)
    cli(*build)
    assert path.read_bytes() == whole
    assert "is for the 5×4 board" in cli("connect4", "solve", "4", "--book", path).stderr


def test_no_damage_to_a_book_goes_unnoticed(tmp_path):
    ScoreTable("book", 7, 6).joined({1: 2, 99: -3}).save(path := tmp_path / "some.book")
    whole = path.read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 4]) + whole[i + 1 :] for i in range(len(whole))]
    for content in [*flipped, *(whole[:i] for i in range(len(whole))), whole + b"\n"]:
        path.write_bytes(content)
        with pytest.raises(SparringError, match=r"some\.book"):
            Solver(book=path)
