"""Fills in the rulebook with the roles and options that are in play."""

from kibitz.core import listing
from kibitz.games.avalon.roles import (
    MERLIN,
    MORDRED,
    OBERON,
    PERCIVAL,
    SERVANT,
    AvalonOptions,
    side_of,
    titled,
)
from kibitz.kit.rulebooks import rulebook_of

_AIMS = (
    "Good needs three quests to succeed, and Merlin to stay unfound. Evil needs three quests to "
    "fail, five teams in a row to be rejected, or Merlin to be found."
)
_AIMS_WITHOUT_MERLIN = (
    "Good needs three quests to succeed. Evil needs three quests to fail, or five teams in a row "
    "to be rejected. This game has no Merlin and no assassination."
)
_LADY = """
## The Lady of the Lake
The player before the first leader starts with the Lady. After quests 2, 3 and 4, unless a side \
has three quests, the holder openly examines a player who has never held her. The holder alone \
learns that player's true side, good or evil, whatever their role. That player takes the Lady.{}
"""


def rulebook(options: AvalonOptions) -> str:
    cast = options.cast
    roles = list(dict.fromkeys(cast))
    report = " The player who examined them then makes one speech." if options.talk else ""
    fails = "One Fail makes a quest fail"
    return rulebook_of(
        "kibitz.games.avalon",
        seats=options.seats,
        good=options.seats - options.evil_seats,
        evil=options.evil_seats,
        cast=listing(r if cast.count(r) == 1 else f"{cast.count(r)} {r}s" for r in roles),
        roles="\n".join(f"- {role} ({side_of(role)}) {_sight(role, options)}." for role in roles),
        sizes=listing(map(str, options.team_sizes)),
        talk=_talk(options.speeches),
        fails=fails + (", but quest 4 takes two." if options.fails_needed(4) == 2 else "."),
        lady=_LADY.format(report) if options.lady else "",
        aims=_AIMS if options.merlin else _AIMS_WITHOUT_MERLIN,
        ending=_ending(options),
    )


def _ending(options: AvalonOptions) -> str:
    if not options.merlin:
        return "Good wins as soon as three have succeeded."
    return (
        f"As soon as three have succeeded, {titled(options.assassin_role)} names one player as "
        f"Merlin. Evil wins if that player is Merlin, and otherwise good wins."
    ) + _conference(options)


def _sight(role: str, options: AvalonOptions) -> str:
    if role == MERLIN:
        return "is shown which players are evil" + (", except Mordred" if options.mordred else "")
    if role == PERCIVAL and options.morgana:
        return "is shown which two players are Merlin and Morgana, but not which is which"
    if role == PERCIVAL:
        return "is shown which player is Merlin"
    if role == SERVANT:
        return "is shown nothing"
    if role == OBERON:
        seen = ", but not from Merlin" if options.merlin else ""
        return f"is shown nothing, and is hidden from the other evil players{seen}"
    sight = "is shown the other evil players" + (", except Oberon" if options.oberon else "")
    return sight + (", and is hidden from Merlin" if role == MORDRED and options.merlin else "")


def _talk(speeches: int) -> str:
    if not speeches:
        return "There is no talk in this game."
    who = "one speech, by the leader"
    if speeches > 1:
        who = f"{speeches} speeches: the leader's, and then by whoever has waited longest to speak"
    return f"Each proposal gets {who}. All talk is public. You may say anything, true or false."


def _conference(options: AvalonOptions) -> str:
    nobody_to_advise = options.oberon and options.evil_seats == 2 and options.assassin != "oberon"
    if not options.talk or nobody_to_advise:
        return ""
    but = " but Oberon" if options.oberon else ""
    return f" Before the name is given, each evil player{but} speaks once, openly."
