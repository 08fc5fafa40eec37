"""Ann answers, at a table of five."""

import pytest

from kibitz.core import BadReply
from kibitz.games.onuw import asks
from kibitz.kit.ballots import naming

OTHERS = [1, 2, 3, 4]
ASKED = {
    "doppelganger": asks.doppelganger(0, OTHERS),
    "lone_wolf": asks.lone_wolf(0),
    "seer": asks.seer(0, OTHERS),
    "robber": asks.robber(0, OTHERS),
    "troublemaker": asks.troublemaker(0, OTHERS),
    "drunk": asks.drunk(0),
    "vote": naming(0, "vote", asks.VOTE, OTHERS),
}
PLAIN = {
    ("doppelganger", "copy Bo"): "Bo | I copy Bo. | look at Bo's card | Player Bo",
    ("lone_wolf", "look centre 2"): "2 | center 2 | Look at centre card 2 | card 2"
    " | peek at the second center card | look at card 2 in the centre | center card #2",
    ("lone_wolf", "pass"): "Pass. | I pass | skip | do nothing",
    ("seer", "look Cy"): "Cy | look at Cy | I'll check Cy\u2019s card | view the card of Cy",
    ("seer", "look centre 1 3"): "centre 1, 3 | look at center cards 1 and 3 | cards 3 and 1"
    " | look centre 1 and centre 3 | centre card 1 and centre card 3"
    " | look at the first and third centre cards",
    ("robber", "rob Di"): "Di | swap with Di | steal from Di | swap my card with Di's card"
    " | I will swap cards with Di | take Di's card",
    ("troublemaker", "swap Bo Ed"): "Bo and Ed | swap Ed with Bo | Bo, Ed | switch Bo and Ed"
    " | swap Bo's and Ed's cards | swap the cards of Bo and Ed | swap Bo's card with Ed's card",
    ("drunk", "take centre 3"): "3 | centre 3 | swap with center card 3"
    " | swap my card with centre card 3 | take the third centre card",
    ("vote", "Bo"): "bo | **Bo** | I vote for Bo. | Vote: Bo | I'm voting for Bo",
}
UNCLEAR = {
    "doppelganger": "Ann | pass | Bo or Cy | copy the Seer",
    "lone_wolf": "centre | look at 1 card | look at one centre card | look centre 1 2 | player 1"
    " | centre 4 | middle | do not look at centre 1",
    "seer": "look | centre | centre 1 | 2 | look at two centre cards | look at 2 centre cards"
    " | centre 1 or 2 | centre 1 2 3 | centre 1 1 | Bo and Cy | Bo and centre 1"
    " | player 1 and player 2 | look at my card",
    "robber": "rob | rob Ann | Bo or Cy | swap Bo Cy | not Bo | don't rob Bo | rob Bo or pass",
    "troublemaker": "Bo | swap Bo | swap Ann Bo | swap Bo Bo | Bo or Cy | swap Bo Cy Di"
    " | swap my card with Bo and Cy | do not swap Bo and Cy",
    "drunk": "pass | take 1 card | take a centre card | 1 or 2 | take player 2 | Bo",
    "vote": "Ann | nobody | Bo or Cy | Bo, Cy | not Bo | anyone but Bo | Bob | 1 | Bo is innocent",
}


@pytest.mark.parametrize(
    ("kind", "option", "answer"),
    [(*key, text) for key in PLAIN for text in PLAIN[key].split(" | ")],
)
def test_plain_spellings_are_read(kind, option, answer):
    assert ASKED[kind].read(f"Cy worries me.\nAnswer: {answer}") == option


@pytest.mark.parametrize(
    ("kind", "answer"), [(kind, text) for kind in UNCLEAR for text in UNCLEAR[kind].split(" | ")]
)
def test_unclear_or_illegal_answers_are_never_a_move(kind, answer):
    with pytest.raises(BadReply):
        ASKED[kind].read(f"Answer: {answer}")
