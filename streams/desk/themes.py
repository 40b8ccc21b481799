"""The themes that the records have named."""

MOST_THEMES = 1000


class Themes:
    """Numbers each theme, so that a table can hold it in a column."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def add(self, name: str) -> int:
        if name not in self.numbers and len(self.numbers) == MOST_THEMES:
            raise ValueError(f"more than {MOST_THEMES} themes")
        return self.numbers.setdefault(name, len(self.numbers))

    def find(self, name: str) -> int:
        """A number that no record has, if the theme is unknown."""
        return self.numbers.get(name, -1)
