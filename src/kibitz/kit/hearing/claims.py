"""Works out which player each role or side that a speech mentions refers to.

A "label" is a role or a side, such as Seer or evil.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kibitz.kit.hearing import grammar
from kibitz.kit.hearing.clauses import GROUP, Clause, seats_in, sentences, statements
from kibitz.kit.hearing.vocabulary import Vocabulary, did

_ME = -1
_REACH = 100
"""Only this many characters on each side of a role's name are examined, so that a very long clause
does not take quadratic time.
"""
_RESULT_VERBS = ("saw", "found", "got", "get", "have", "received")
"""After one of these verbs, a role describes the player who was checked and not the subject. "I
checked Bo and got Wolf" says that Bo is a Wolf.
"""
_COMMAND = re.compile(r"\b(?:you|your|please)\b|^(?:check|protect|save|look|tell|stay|do not)\b")
_MODEST = re.compile(r"\b(?:just|plain|vanilla|regular|simple)\b")


class Report(NamedTuple):
    """A statement in a speech that the player in `seat` has, or lacks, the role or side `label`."""

    seat: int
    label: str
    affirmed: bool
    """True for a statement such as "Bo is a Wolf", and False for a denial: "Bo is not a Wolf"."""


@dataclass(frozen=True)
class Heard:
    """The claims that a listener hears in one speech."""

    role: str | None
    """The role that the speaker claims to have been dealt, by naming it or describing its action.
    """
    own: tuple[str, ...]
    """Every role and side that the speaker explicitly claims, as in "I am the Seer"."""
    acts: tuple[str, ...]
    """The roles whose powers the speaker says it used. "I protected Bo" gives the Doctor."""
    reports: tuple[Report, ...]
    """The speaker's statements about the roles or sides of named players, in order. A name may
    belong to a seat that is not in this match.
    """


@lru_cache(maxsize=4096)
def hear(words: str, vocabulary: Vocabulary) -> Heard:
    """Returns the claims about roles and sides that the speech `words` makes."""
    said = statements(words)
    clauses = [re.sub(r"^(?:and|so|but|then) ", "", c) for line in said for c in line.split(", ")]
    acts = tuple(
        role
        for role, act in vocabulary.acts.items()
        if any(re.search(act, text) for text in (*clauses, *said))
    )
    listener = _Listener(vocabulary)
    for sentence in sentences(words):
        listener.follow(sentence)
    if acts or listener.reports:
        listener.own += listener.signed
    own = tuple(dict.fromkeys(label for label, _ in listener.own))
    roles = [(label, text) for label, text in listener.own if label in vocabulary.roles]
    likeliest_first = (
        *(label for label, text in roles if grammar.DEALT.search(text)),
        *(label for label, text in roles if not grammar.CHANGED.search(text)),
        *acts,
        *(label for label, _ in roles),
    )
    return Heard(next(iter(likeliest_first), None), own, acts, tuple(listener.reports))


class _Listener:
    """Reads a speech clause by clause, and collects its claims about roles and sides.

    It remembers which players were named recently, so that it can resolve pronouns.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.reports: list[Report] = []
        self.own: list[tuple[str, str]] = []
        """Each role or side that the speaker claimed for itself, with the clause that claimed it.
        """
        self.signed: list[tuple[str, str]] = []
        """Roles that were named with no subject.

        Such a role may be the speaker's own, given like a signature, or may address another player,
        as in "Doctor, good luck".
        """
        self.named: list[int] = []
        self.topic: list[int] = []
        """The players who were named most recently, and to whom "he" or "they" would refer."""
        self.waiting: list[int] = []
        """The players whom a role with no subject would describe. After "I checked Bo", this list
        holds Bo, so that a following "Wolf" is taken to be about Bo.
        """
        self.checked = False
        """Whether the speaker said that it checked the players in `waiting`."""
        self.last_word = ""

    def follow(self, sentence: Sequence[Clause]) -> None:
        for at, (text, asserted) in enumerate(sentence):
            if self.last_word and grammar.ELLIPSIS.match(text):
                text = f"{text} {self.last_word}"
            start = 0
            if not asserted and (named := self.vocabulary.pattern.search(text)):
                self.last_word = named[0]
            for found in self.vocabulary.pattern.finditer(text) if asserted else ():
                before = text[max(start, found.start() - _REACH) : found.start()].lstrip()
                self._notice(before)
                self._attribute(found, before, sentence, at)
                start, self.last_word = found.end(), found[0]
            self._notice(text[start:])
            if asserted and not grammar.DENIAL.search(text):
                self._verdicts_by_verb(text.removeprefix("and "))

    def _verdicts_by_verb(self, text: str) -> None:
        for label, verbs in self.vocabulary.verbs.items():
            if found := re.search(did(verbs, GROUP), text):
                self.reports += (Report(seat, label, True) for seat in seats_in(found[0]))

    def _notice(self, text: str) -> None:
        """Remembers the players named in `text`, and whether the speaker says it checked them."""
        groups = [seats_in(group) for group in re.findall(GROUP, text)]
        self.named += (seat for group in groups for seat in group)
        if looked := grammar.LOOKED_AT.search(text):
            self.topic = self.waiting = seats_in(looked[0]) or self.topic
            self.checked = True
        elif groups and not self.checked:
            self.topic = self.waiting = groups[-1]

    def _attribute(
        self, found: re.Match[str], before: str, sentence: Sequence[Clause], at: int
    ) -> None:
        """Records which players the role or side that was `found` refers to, if there are any."""
        label, after = self.vocabulary.label(found), found.string[found.end() :][:_REACH]
        rest = sentence[at + 1 :]
        is_role = label in self.vocabulary.roles
        seats: list[int] | None = self._named_after(before, after, rest)
        if not seats and is_role and _is_own(before, after, rest):
            seats = [_ME]
        is_idiom = not is_role and grammar.IDIOM.match(after) and "the " not in before[-12:]
        if not seats and grammar.ENDS.match(after) and not is_idiom:
            seats = self._subject(before, after)
            if seats is None and not after and (fragment := grammar.FRAGMENT.match(before)):
                seats = seats_in(fragment["who"] or "") or self._unspoken(sentence, at, is_role)
                if not seats and is_role and not grammar.DENIAL.search(before):
                    self._sign(label, before, sentence)
        affirmed = not grammar.DENIAL.search(before)
        for seat in seats or ():
            if seat != _ME:
                self.reports.append(Report(seat, label, affirmed))
                self.waiting, self.checked = [], False
            elif affirmed:
                self.own.append((label, found.string))

    def _named_after(self, before: str, after: str, rest: Sequence[Clause]) -> list[int]:
        """Returns the players who are named after a role or side, as in "the Wolves are Bo and Cy".

        `before` and `after` are the words around the role, and `rest` holds the later clauses.
        """
        if not grammar.HEADING.match(before) or seats_in(before):
            return []
        if names := grammar.NAMES_AFTER.match(after):
            return seats_in(names["who"]) or [_ME]
        # If the clause after the name is another role, the name belongs to that later role. "Seer:
        # Bo, Wolf" calls Bo a Wolf, not the Seer.
        labelled = any(self.vocabulary.pattern.search(clause.text) for clause in rest[1:2])
        if grammar.NOUN.fullmatch(after) and rest and rest[0].asserted and not labelled:
            return seats_in(rest[0].text) if grammar.ONLY_NAMES.match(rest[0].text) else []
        return []

    def _unspoken(self, sentence: Sequence[Clause], at: int, is_role: bool) -> list[int]:
        """Returns the players described by a role or side that stands alone, with no subject or
        verb.

        In "I checked Bo. Wolf." the last word describes Bo. In "Bo is dead. Good." it describes
        nobody, so the list is empty.
        """
        after_a_name = at and grammar.FRAGMENT.match(f"{sentence[at - 1].text} ")
        return (
            self.waiting if self.checked or after_a_name or (is_role and not sentence[1:]) else []
        )

    def _sign(self, label: str, before: str, sentence: Sequence[Clause]) -> None:
        """Handles a role that is named with no subject, which may be the speaker's own role.

        The role is ignored if a player has been named or the sentence addresses somebody. Otherwise
        the role goes into `own` if it is clearly a claim, as in "Just a villager", and into
        `signed` (the possible claims) if it is not.
        """
        if self.named or any(_COMMAND.search(clause.text) for clause in sentence):
            return
        if _MODEST.search(before) or not (before or sentence[1:] or self.own):
            self.own.append((label, ""))
        else:
            self.signed.append((label, ""))

    def _subject(self, before: str, after: str) -> list[int] | None:
        """Returns the players whom a verb links to a role or side, such as Bo in "Bo is a Wolf".

        `before` and `after` are the words around the role. The result is None if there is no
        linking verb, and an empty list if there is a verb but it says nothing about a player.
        """
        # A clause such as "and Cy as a Wolf" has no verb of its own, so it counts only if the
        # speaker has already stated some player's role.
        if (result := grammar.RESULT_AS.search(before)) and (result["verb"] or self.reports):
            return seats_in(result["who"]) or self.topic
        if not (link := grammar.LINK.search(before)):
            return None
        head, verb = before[: link.start()], link["verb"] or "is"
        subject = grammar.SUBJECT.search(head)
        who = subject["who"] if subject else ""
        if subject and grammar.DENIAL.search(head[: subject.start("who")].removesuffix("neither ")):
            # A denial before the subject cancels the claim, as in "I do not know that Bo is a
            # Wolf".
            return []
        unstated = not head or bool(grammar.NO_SUBJECT.match(f"{head} "))
        if verb in _RESULT_VERBS and not grammar.OWN_POWER.match(after):
            return self.waiting if self.checked and (who == "i" or unstated) else []
        if subject and who in ("i", "my", "mine"):
            if grammar.RESULT.search(subject["thing"]):
                return self.topic
            return [_ME] if subject["thing"] or verb not in ("had", "said") else []
        if grammar.RESULT.search(head):
            return self._referent(who) if who else seats_in(head)[-1:] or self.topic
        if subject:
            is_object = grammar.TAKES_AN_OBJECT.fullmatch(subject["before"] or "")
            return [] if is_object or verb in ("says", "said") else self._referent(who)
        if unstated:
            return [_ME] if grammar.DEALT.search(verb) else self.waiting
        return []

    def _referent(self, who: str) -> list[int]:
        """Returns the seats that a name or a pronoun stands for at this point in the speech."""
        match who:
            case "former" | "latter":
                return self.named[-2:-1] if who == "former" else self.named[-1:]
            case "they" | "both" | "neither":
                return self.topic if self.topic[1:] else self.named[-2:]
            case "it" | "that" | "which" | "you" | "your":
                return self.waiting if self.checked or who.startswith("you") else []
        return seats_in(who) or self.topic[-1:]


def _is_own(before: str, after: str, rest: Sequence[Clause]) -> bool:
    """Returns whether the words around a role claim it for the speaker, as in "Seer here"."""
    if grammar.AS.match(before):
        if after or not rest:
            return bool(grammar.SPEAKER.match(after) or after.startswith(" with "))
        return rest[0].asserted and bool(grammar.SPEAKER.match(rest[0].text))
    if re.search(r"\bmy (?:\w+ )?$", before):
        return bool(grammar.OWN_POWER.match(after))
    if grammar.OWN_AFTER.match(after):
        heading = grammar.FRAGMENT.match(before)
        if heading and not heading["who"]:
            return True
    return bool(grammar.OWN.search(before) and grammar.ENDS.match(after))
