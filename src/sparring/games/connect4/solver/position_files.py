"""Files of positions as people save them: a position a line, perhaps in a table.

The layout is settled once for the whole file, by its header or else by all its lines together.
"""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from sparring.core.errors import SparringError
from sparring.core.text import decoded

_HEADING = re.compile(
    r"(moves?|positions?|pos|sequences?|seq|openings?)([ _-]?(list|sequence|string|played))?",
    re.IGNORECASE,
)
_ONE_MOVE_HEADING = re.compile(r"(move|ply|m)[ _-]?\d+", re.IGNORECASE)
_SEPARATOR = re.compile(r"\s*[,;|]\s*|\s+")
_COMMENT = r"#(?!N/A|[A-Z/0]+[!?]).*"  # A spreadsheet's error, such as #REF!, is a bad line.
_SCORE = re.compile(r"[-+]?\d\d?")
_SPREADSHEET_NUMBER = re.compile(r"""(?:'|=")?(-?\d+)(?:\.0+|")?""")


class Line(NamedTuple):
    number: int
    text: str


class _Row(NamedTuple):
    line: Line
    cells: list[str]


def positions_in(content: bytes, width: int, height: int = 6) -> list[Line]:
    """The number and the moves of each line. Raises `SparringError` if the layout is ambiguous."""
    lines = [
        Line(number, text)
        for number, text in enumerate(decoded(content).replace("\u2212", "-").split("\n"), 1)
        if re.search(r"[^\s,;|\"]", text) and not re.match(rf"\s*{_COMMENT}|sep=.$|```", text)
    ]
    reader = _Reader(width, (width * height + 1) // 2)
    for place, line in enumerate(lines):
        delimiter = next((each for each in "\t;|," if each in line.text), " ")
        if _HEADING.fullmatch(line.text.strip(' "')):
            delimiter = ","
        heading = next(_rows([line], delimiter))
        if any(_HEADING.fullmatch(c) or _ONE_MOVE_HEADING.fullmatch(c) for c in heading.cells):
            is_title = delimiter == " " and len(heading.cells) > 1 and place + 1 < len(lines)
            if not (is_title and re.search(r"[\t;|]|^\D+$", lines[place + 1].text)):
                return reader.under(heading, list(_rows(lines[place + 1 :], delimiter)))
        if re.match(r"\W*\d[\d\s,;|\"]*$", line.text):
            break
    bare = (Line(n, re.sub(r'"(-?\d+)"', r"\1", re.sub(_COMMENT, "", text))) for n, text in lines)
    return reader.without_header(list(bare))


def _rows(lines: list[Line], delimiter: str) -> Iterator[_Row]:
    texts = (" ".join(text.split()) if delimiter == " " else text for _, text in lines)
    table, first = csv.reader(texts, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for cells in table:  # A quoted cell may take several lines.
            taken = lines[first : table.line_num]
            if len(taken) > 1 and sum(text.count('"') for _, text in taken) % 2:
                raise _ambiguous(lines[first], "a quotation mark is never closed")
            yield _Row(lines[first], [_plain(cell) for cell in cells])
            first = table.line_num
    except csv.Error as error:
        raise SparringError(f"Line {lines[first].number} cannot be read: {error}.") from None


def _plain(cell: str) -> str:
    cell = cell.strip().strip("[]")
    return found[1] if (found := _SPREADSHEET_NUMBER.fullmatch(cell)) else cell


def _words(text: str) -> list[str]:
    return [_plain(word) for word in _SEPARATOR.split(text.strip().strip(',;|"')) if word]


def _ambiguous(line: Line, cause: str) -> SparringError:
    return SparringError(
        f"The layout is ambiguous, so nothing was solved. In line {line.number}, "
        f"{line.text.strip()!r:.60}, {cause}. Write every line alike, with its moves together as "
        "in 4453, under a header that calls their column `moves`, such as `moves,score`."
    )


class _Reader(NamedTuple):
    width: int
    highest_score: int

    def under(self, heading: _Row, rows: list[_Row]) -> list[Line]:
        names = heading.cells
        named = [at for at, name in enumerate(names) if _HEADING.fullmatch(name)]
        if not named:
            each = [at for at, name in enumerate(names) if _ONE_MOVE_HEADING.fullmatch(name)]
            return [
                self._moves(line, " ".join(cells[at] for at in each if at < len(cells)))
                for line, cells in rows
            ]
        # In `position,move` the second is the answer to the first.
        named = [at for at in named if names[at].lower() != "move"] or named
        if len(named) > 1:
            named = [at for at in named if self._holds_moves(_column(rows, at))]
        if len(named) != 1:
            raise _ambiguous(heading.line, "more than one column may hold the moves")
        [at], found = named, []
        for line, row in rows:
            cells = _uncommented(row) if len(row) > len(names) else row
            while len(cells) > len(names) and not cells[-1] and not self._is_move(cells[at]):
                cells.pop()
            if at >= len(cells):
                raise _ambiguous(line, f"the column `{names[at]}` is missing")
            # A list of moves with no quotes around it spreads over cells.
            own = cells[at : at + 1 + max(0, len(cells) - len(names))]
            found.append(self._moves(line, re.sub(r"(?<=.)#.*", "", " ".join(own))))
        return found

    def without_header(self, lines: list[Line]) -> list[Line]:
        """Lines of text stay, to be named as bad ones, unless they head a table."""
        data = [
            line for line in lines if any(map(str.isdecimal, _words(line.text.replace('"', " "))))
        ]
        if all(self._is_position(_words(line.text)) and self._is_even(line) for line in data):
            for line in data:
                *before, last = _words(line.text)
                if before and last.isdecimal() and not self._is_move(last):
                    raise _ambiguous(line, f"{last} may be a score or a mistyped move")
            found = {line.number: self._moves(line, line.text) for line in data}
        elif self._are_scored_lists(data):
            found = {n: Line(n, self._joined(_words(text)[:-1])) for n, text in data}
        else:
            found = {each.number: each for each in self._from_table(data)}
            lines = [line for line in lines if line.number >= data[0].number]
        return [found.get(n) or Line(n, text.strip()) for n, text in lines if text.strip()]

    def _is_even(self, line: Line) -> bool:
        """Whether one separator is used throughout, unlike in `4,4,5,3 2`."""
        text = line.text.strip().strip(",;|")
        text = text[1:-1] if text.startswith('"') and text.endswith('"') else text
        kinds = {each.strip() or "\t" * ("\t" in each) for each in _SEPARATOR.findall(text)}
        return len(kinds) <= 1 and '"' not in text

    def _are_scored_lists(self, lines: list[Line]) -> bool:
        """As in `4,4,5,3,-2`: single moves and then a score, with one separator throughout."""
        rows = [_words(line.text) for line in lines]
        separators = {
            each.strip() for _, text in lines for each in _SEPARATOR.findall(text.strip())
        }
        return (
            all(map(self._is_even, lines))
            and len(separators) == 1
            and all(len(row) > 1 and self._is_score(row[-1]) for row in rows)
            and all(len(word) == 1 or self._is_move(word) for row in rows for word in row[:-1])
            and any(len(row[-1]) > 1 and not self._is_move(row[-1]) for row in rows)
        )

    def _from_table(self, lines: list[Line]) -> list[Line]:
        rows = list(_rows(lines, self._delimiter(lines)))
        at = self._moves_column(rows)
        clear = (cells for _, cells in rows if at < len(cells) and self._are_moves(cells[at]))
        usual = next((cells for cells in clear if not self._is_move(cells[at])), None)
        scored = sum(map(self._is_score, after := _column(rows, at + 1))) * 2 >= len(after)
        for line, cells in rows:
            if at >= len(cells) or (at and usual and len(cells) < len(usual)):
                raise _ambiguous(line, "a column is missing")
            rest = cells[at + 1 : at + 3]
            more = [self._is_move(cell) for cell in rest]
            is_list = len(_words(cells[at])) > 1
            is_odd = usual is None or len(cells) != len(usual)
            if (self._is_move(cells[at]) and any(more[:1]) and is_odd) or (
                is_list and more == [True] * 2
            ):
                raise _ambiguous(line, "nothing shows where the moves end")
            if rest and scored and self._are_moves(rest[0]) and not self._is_score(rest[0]):
                raise _ambiguous(line, f"{rest[0]} is no score, and may be more moves")
        return [self._moves(line, cells[at]) for line, cells in rows]

    def _delimiter(self, lines: list[Line]) -> str:
        texts = [re.sub(r'"[^"]*"', "quoted", text).strip() for _, text in lines]
        if found := next((each for each in "\t;|" if any(each in text for text in texts)), None):
            return found
        move = r"\d\d?" if self.width > 9 else r"\d"
        listed = re.compile(rf"{move}(,{move})+($|\s(?!\s*{move}\s+{move}\b))")
        return " " if all(listed.match(text) for text in texts if "," in text) else ","

    def _moves_column(self, rows: list[_Row]) -> int:
        """The one that holds moves, where the others hold what can only be something else."""
        columns = [_column(rows, at) for at in range(min(64, max(len(row.cells) for row in rows)))]
        long = {
            at
            for at, cells in enumerate(columns)
            if any(len(cell) > 2 and "".join(_words(cell)).isdecimal() for cell in cells)
        }
        small = {at for at, cells in enumerate(columns) if all(map(self._is_score, cells))}
        likely = [at for at, cells in enumerate(columns) if self._holds_moves(cells)]
        likely = [at for at in likely if at not in small or (at == 0 and not long)]
        if len(likely) > 1 and _counts_rows(columns[0]):
            likely = [at for at in likely if at]
        if len(likely) > 1:
            line, cells = max(rows, key=lambda row: len(row.cells))
            one, other = cells[likely[0]], cells[likely[1]]
            raise _ambiguous(line, f"the moves may be {one:.42} or {other:.42}")
        if not likely and long != {0}:
            raise _ambiguous(rows[0].line, "no column is clearly the moves")
        return likely[0] if likely else 0

    def _moves(self, line: Line, text: str) -> Line:
        words = _words(text)
        if all(map(_is_number, words)) and not self._is_position(words):
            raise _ambiguous(line, "nothing shows where the moves end")
        return Line(
            line.number, self._joined(words) if all(map(str.isdecimal, words)) else text.strip()
        )

    def _joined(self, words: list[str]) -> str:
        return (" " if self.width > 9 else "").join(words)

    def _is_position(self, words: list[str]) -> bool:
        """In form: one word, or a list of single moves, of which some may be mistyped."""
        return len(words) <= 1 or all(len(word) == 1 or self._is_move(word) for word in words)

    def _holds_moves(self, cells: list[str]) -> bool:
        return bool(cells) and 2 * sum(map(self._are_moves, cells)) >= len(cells)

    def _are_moves(self, cell: str) -> bool:
        words = _words(cell)
        moves = words[0] if len(words) == 1 and self.width <= 9 else words
        return bool(moves) and all(map(self._is_move, moves))

    def _is_move(self, word: str) -> bool:
        return word.isdecimal() and len(word) <= 2 and word[0] != "0" and int(word) <= self.width

    def _is_score(self, word: str) -> bool:
        return bool(_SCORE.fullmatch(word)) and abs(int(word)) <= self.highest_score


def _column(rows: list[_Row], at: int) -> list[str]:
    return [cells[at] for _, cells in rows if at < len(cells) and cells[at]]


def _counts_rows(cells: list[str]) -> bool:
    counts = ([str(first + n) for n in range(len(cells))] for first in (0, 1))
    return len(cells) > 2 and cells in counts


def _is_number(word: str) -> bool:
    return word.lstrip("+-").isdecimal()


def _uncommented(cells: list[str]) -> list[str]:
    end = next((at for at, cell in enumerate(cells) if "#" in cell), None)
    return cells if end is None else cells[: end + (not cells[end].startswith("#"))]
