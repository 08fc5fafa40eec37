"""The characters that the lobby can give a model. Each is text added to its `instructions`."""

from kibitz.players.settings import PlayerSettings

_KEEP = "It colours only how you talk: you still play to win. Keep your speeches short."
CHARACTERS = {
    title: f"You have a character at this table. {manner} {_KEEP}"
    for title, manner in {
        "Charmer": "You are warm and flattering, and always have a deal or an alliance to offer.",
        "Needler": "You tease, boast and goad, in good humour, and you never forget a slight.",
        "Detective": "You are dry and exact, ask pointed questions, and quote people back at them.",
        "Worrier": "You are jumpy and dramatic, and see a plot against you in every move.",
        "Old hand": "You have seen it all, and say little: a proverb, a warning or a shrug.",
    }.items()
}


def in_character(player: PlayerSettings, title: str) -> PlayerSettings:
    """A player's settings, with the character added after any instructions from the host."""
    told = (player.instructions, CHARACTERS[title])
    return player.changed(title, {"instructions": "\n\n".join(filter(None, told))})


def character_of(player: PlayerSettings) -> str:
    """Words to put after a player's name, such as " as the Charmer", or "" for no character."""
    titles = (title for title, text in CHARACTERS.items() if player.instructions.endswith(text))
    return "".join(f" as the {title}" for title in titles)
