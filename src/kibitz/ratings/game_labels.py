"""Names games in a report, so that variants of one game can be rated separately."""

from typing import Self


class GameLabel(str):
    """A game's name in a report, such as "coup", "coup (jan)" or "coup (rules 1)".

    The game's name, the run and the rules version are also kept as attributes. The label is a
    string so that it can go in the report's rows, which are written out as JSON.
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
        """Returns `game` if it is already a `GameLabel`, or else a new label with that name."""
        return game if isinstance(game, GameLabel) else cls(game)

    def under_rules(self, version: int, newest: int) -> "GameLabel":
        """Returns the label for matches under one version of the rules."""
        return self if version == newest else GameLabel(self.name, self.run, version)
