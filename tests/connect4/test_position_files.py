import pytest

from sparring.core.errors import SparringError
from sparring.games.connect4.solver.position_files import positions_in


def read(text, width=7):
    return [moves for _, moves in positions_in(text.encode(), width)]


@pytest.mark.parametrize(
    "text",
    [
        "4453\n44",
        "4,4,5,3\n4 4 # a note, with 2 words",
        "4, 4, 5, 3,\n[4, 4]",
        "4453 -2\n44 2",
        "4453 2\n44",
        "4,4,5,3,-2\n4,4,2",
        "4 4 5 3 2\n4 4 12",
        "4,4,5,3 2\n4,4 2",
        "4 4 5 3,2\n4 4,2",
        "4 4 5 3\t2\n4 4\t2",
        '"4,4,5,3",2\n"4,4",2',
        '"4","4","5","3","-2"\n"4","4","2"',
        "1 4453\n2 44",
        "-2 4453\n2 44",
        "a,4453,-2,0.25\nb,44,2,0.5",
        "4453 -2 10980 a hard one\n44 2 98",
        "moves\n4453\n44",
        "Moves\n4,4,5,3\n4,4",
        "moves,score\n4453,-2\n44,2",
        "moves,score\n4,4,5,3,2\n4,4,2",
        "moves,score\n4453,-2,\n44,2 # easy, this",
        "moves score\n4 4 5 3 2\n44 2",
        ",moves,score\n0,4453.0,-2\n1,44.0,2",
        "sep=;\nMy 2 positions;;\n;;\nid;Position;nodes\n11;4453;1234\n12;44;55",
        "Test positions\nnodes\tmoves\n1234\t4453\n55\t44",
        'note,move sequence\n"two\nlines",4453\nGame #2,44',
        "position,move\n4453,3\n44,4",
        "move 1,move 2,move 3,move 4,score\n4,4,5,3,2\n4,4,,,2",
        "Züge;Wert\n4453;-2\n44;2",
    ],
)
def test_a_file_has_one_layout(text):
    assert read(text) == ["4453", "44"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("44 53", 1),
        ("4453\n44 53\n445", 2),
        ("4453 -2\n44 53\n445 -1", 2),
        ("4453 -2\n4 4 5 3", 2),
        ("4,4,5\n4,4,5,3,0", 2),
        ("4,4,5,3,-2\n4 4 5 5", 1),
        ("4,4,5,3,-2,0.5", 1),
        ("1 4,4,5,3", 1),
        ("NaN,4,5,3,-2\n4,4,5,3,2", 2),
        ("1234,4453\n55,44", 1),
        ("moves,score\n44 53,1", 2),
        ("position,moves\n4453,4\n44,2", 1),
        ("id,moves\n1,4453\n44", 3),
        ('moves,note\n4453,"open\n44,shut', 2),
    ],
)
def test_an_ambiguous_file_is_refused_by_line(text, line):
    with pytest.raises(SparringError, match=f"ambiguous.* line {line},"):
        read(text)


def test_bad_lines_are_kept_to_be_named():
    assert read("hello\n4453\n4 9 4\n4x") == ["hello", "4453", "494", "4x"]
    assert read("id,moves\n1,#N/A\n2,") == ["#N/A", ""]
    assert read("1,4453\n2,4483") == ["4453", "4483"]


@pytest.mark.parametrize("layout", ["moves,score\n{},1\n# note\n44,0", "{}\n# note\n44"])
@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#NAME?"])
def test_a_spreadsheets_error_is_no_comment(layout, error):
    assert [text for _, text in positions_in(layout.format(error).encode(), 7)] == [error, "44"]


def test_a_wide_board_has_moves_of_two_digits():
    assert read("10 11 3\n4", width=11) == ["10 11 3", "4"]
    assert read("10,11,3,-2\n4,10", width=11) == ["10 11 3", "4"]


def test_the_command_solves_nothing_of_an_ambiguous_file(cli, write):
    result = cli("connect4", "solve", "--file", write("some.txt", "112233\n44 53"))
    assert (result.exit_code, result.stdout, "ambiguous" in result.stderr) == (1, "", True)
