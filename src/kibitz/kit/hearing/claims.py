"""Finds whom each role or side in a speech is said of."""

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
"""How many characters before a label are read, which keeps the time linear in a long clause."""
_FINDING = ("saw", "found", "got", "get", "have", "received")
"""After these verbs, a label describes whoever was looked at, and not the subject."""
_COMMAND = re.compile(r"\b(?:you|your|please)\b|^(?:check|protect|save|look|tell|stay|do not)\b")
_MODEST = re.compile(r"\b(?:just|plain|vanilla|regular|simple)\b")


class Report(NamedTuple):
    seat: int
    label: str
    affirmed: bool
    """False in "Bo is not a Wolf"."""


@dataclass(frozen=True)
class Heard:
    role: str | None
    """The role that the speaker says it was dealt, by name or by telling what it did."""
    own: tuple[str, ...]
    """Every role and side that the speaker calls itself by name."""
    acts: tuple[str, ...]
    """The roles whose powers it says that it used."""
    reports: tuple[Report, ...]
    """What it flatly says of named players, in order. They may not be at the table."""


@lru_cache(maxsize=4096)
def hear(words: str, vocabulary: Vocabulary) -> Heard:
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
    """Follows a speech clause by clause, and remembers whom a pronoun would stand for."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.reports: list[Report] = []
        self.own: list[tuple[str, str]] = []
        """Each label that the speaker took, with its clause."""
        self.signed: list[tuple[str, str]] = []
        """Roles named alone, which may be the speaker's or that of a player whom it addresses."""
        self.named: list[int] = []
        self.topic: list[int] = []
        """The players named last."""
        self.waiting: list[int] = []
        """The players whom a label on its own would describe, as in "I checked Bo. Wolf"."""
        self.checked = False
        """Whether the speaker said that it looked at those players."""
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
        """Whom the label is said of, where it comes first."""
        if not grammar.HEADING.match(before) or seats_in(before):
            return []
        if names := grammar.NAMES_AFTER.match(after):
            return seats_in(names["who"]) or [_ME]
        # In "Seer: Bo, Wolf", the name goes with the label that follows it.
        labelled = any(self.vocabulary.pattern.search(clause.text) for clause in rest[1:2])
        if grammar.NOUN.fullmatch(after) and rest and rest[0].asserted and not labelled:
            return seats_in(rest[0].text) if grammar.ONLY_NAMES.match(rest[0].text) else []
        return []

    def _unspoken(self, sentence: Sequence[Clause], at: int, is_role: bool) -> list[int]:
        """Whom a label on its own describes. In "Bo is dead. Good." it describes nobody."""
        after_a_name = at and grammar.FRAGMENT.match(f"{sentence[at - 1].text} ")
        return (
            self.waiting if self.checked or after_a_name or (is_role and not sentence[1:]) else []
        )

    def _sign(self, label: str, before: str, sentence: Sequence[Clause]) -> None:
        """Takes a role that is named alone as the speaker's, unless it may be another's."""
        if self.named or any(_COMMAND.search(clause.text) for clause in sentence):
            return
        if _MODEST.search(before) or not (before or sentence[1:] or self.own):
            self.own.append((label, ""))
        else:
            self.signed.append((label, ""))

    def _subject(self, before: str, after: str) -> list[int] | None:
        """Whom a verb ties the label to. None if no verb does."""
        # "And Cy as a Wolf" has no verb of its own, so it counts only after another report.
        if (result := grammar.RESULT_AS.search(before)) and (result["verb"] or self.reports):
            return seats_in(result["who"]) or self.topic
        if not (link := grammar.LINK.search(before)):
            return None
        head, verb = before[: link.start()], link["verb"] or "is"
        subject = grammar.SUBJECT.search(head)
        who = subject["who"] if subject else ""
        if subject and grammar.DENIAL.search(head[: subject.start("who")].removesuffix("neither ")):
            return []  # As in "I do not know that Bo is a Wolf".
        unstated = not head or bool(grammar.NO_SUBJECT.match(f"{head} "))
        if verb in _FINDING and not grammar.OWN_POWER.match(after):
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
        match who:
            case "former" | "latter":
                return self.named[-2:-1] if who == "former" else self.named[-1:]
            case "they" | "both" | "neither":
                return self.topic if self.topic[1:] else self.named[-2:]
            case "it" | "that" | "which" | "you" | "your":
                return self.waiting if self.checked or who.startswith("you") else []
        return seats_in(who) or self.topic[-1:]


def _is_own(before: str, after: str, rest: Sequence[Clause]) -> bool:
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
