"""The name that a game has in a report, where its variants are rated apart."""

from typing import Self


class GameLabel(str):
    """A game's name in a report, such as "coup", "coup (jan)" or "coup (rules 1)".

    It keeps the parts that it was made from as attributes. It is a string so that it can go in the
    report's rows, which are written out as JSON.
    """

    name: str
    """The game's name in the catalogue."""
    run: str | None
    """The first run with this variant, if joined runs played the game under different settings."""
    earlier_rules: int | None
    """The version of the rules, if it is not the newest that was played."""

    def __new__(cls, name: str, run: str | None = None, earlier_rules: int | None = None) -> Self:
        of_run = "" if run is None else f" ({run})"
        of_rules = "" if earlier_rules is None else f" (rules {earlier_rules})"
        label = super().__new__(cls, name + of_run + of_rules)
        label.name, label.run, label.earlier_rules = name, run, earlier_rules
        return label

    @classmethod
    def of(cls, game: str) -> "GameLabel":
        """Returns a label as it is. Any other string is taken whole as the name of a game."""
        return game if isinstance(game, GameLabel) else cls(game)

    def under_rules(self, version: int, newest: int) -> "GameLabel":
        """Returns the label for matches under one version of the rules."""
        return self if version == newest else GameLabel(self.name, self.run, version)
