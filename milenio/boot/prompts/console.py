"""A machine's text screen."""

from collections.abc import Callable

Put = Callable[[int, int, str, bool], None]
"""Draws a character at a column and a row; the flag makes it the cursor."""


class Console:
    def __init__(self, columns: int, rows: int, put: Put) -> None:
        self.columns, self.put = columns, put
        self.lines = [""] * rows
        self.row = 0

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def _show(self, row: int, line: str, drawn: int = 0) -> None:
        """Replace a line. `drawn` more columns are blanked, for the cursor."""
        for column, letter in enumerate(line.ljust(len(self.lines[row]) + drawn)[: self.columns]):
            self.put(column, row, letter, False)
        self.lines[row] = line

    def new_line(self) -> None:
        self._show(self.row, self.lines[self.row], 1)
        if self.row + 1 < len(self.lines):
            self.row += 1
        else:
            for row, line in enumerate([*self.lines[1:], ""]):
                self._show(row, line)

    def rewrite(self, line: str, cursor: str = "") -> None:
        """Replace the line in hand. Of a long one, its end shows."""
        shown = line[-(self.columns - 1) :] if cursor else line[: self.columns]
        self._show(self.row, shown, 1)
        if cursor:
            self.put(len(shown), self.row, cursor, True)

    def print(self, text: str = "") -> None:
        for line in text.split("\n"):
            for start in range(0, len(line) or 1, self.columns):
                self.rewrite(line[start : start + self.columns])
                self.new_line()
