"""Five fake models, three of them with a planted habit: `python -m support.planted FOLDER`.

It plays Coup and One Night against a fake provider on loopback, has a fake judge label the
speeches, and writes the site to FOLDER/site. The names say nothing of the habits.
"""

import json
import random
import re
import sys
from pathlib import Path

from support.fake_provider import FakeProvider, completion

import kibitz

PLAYERS = ("alder", "birch", "cedar", "hazel", "rowan")
RASH, LATE, GULLIBLE = "cedar", "rowan", "birch"
_SPEECH = re.compile(r'^(\w+) says: "(.*)"$', re.M)
_CLAIM = re.compile(r"I am (?:the|a) (\w+)")
_NEEDS = {"tax": "Duke", "steal": "Captain", "assassinate": "Assassin", "exchange": "Ambassador"}
_COVERS = ("Seer", "Robber", "Troublemaker", "Villager")


def respond(seen):
    player, rng = seen.body["model"].rpartition("/")[2], random.Random(seen.text)
    if player == "judge":
        return judge(seen)
    play = one_night if "You are dealt the" in seen.text else coup
    thought, answer = play(seen, player, rng)
    return completion(seen, f"Answer: {answer}", message={"reasoning": thought})


def coup(seen, player, rng):
    options, held = seen.options, (re.findall(r"You hold (.*?)\.", seen.last) or [""])[-1]
    if "challenge" in options:
        if rng.random() < (0.8 if player == RASH else 0.15):
            return "I put it at one in three that this is a bluff. Worth a try.", "challenge"
        options = [option for option in options if option != "challenge"]
    if "pass" in options:
        true = [option for option in options if option.split()[-1] in held]
        return ("I hold the card to block.", true[0]) if true else ("I will let it stand.", "pass")
    honest = [option for option in options if _NEEDS.get(option.split()[0], "") in held]
    if rng.random() < 0.2 or not honest:
        return "Any of these will do.", "show" if "show" in options else rng.choice(options)
    attacks = [option for option in honest if option.startswith(("coup", "assassinate"))]
    choice = "show" if "show" in options else rng.choice(attacks or honest)
    return "I will play the cards that I have.", choice


def one_night(seen, player, rng):
    told = "\n".join(text for role, text in seen.messages if role == "user")
    me, role = (re.search(rf"You are {what}(\w+)\.", told)[1] for what in ("", "dealt the "))
    claims = {
        who: found[1] for who, words in _SPEECH.findall(told) if (found := _CLAIM.search(words))
    }
    if seen.options is None:
        return speak(player, role, claims, int(re.findall(r"Round (\d+) of", seen.last)[-1]), rng)
    if "Vote for the player" not in seen.last:
        return "I will use my power.", rng.choice(seen.options)
    others = [who for who in seen.options if who != me]
    silent_at_first = [who for who, words in _SPEECH.findall(told)[:5] if not _CLAIM.search(words)]
    taken = list(claims.values())
    if role == "Werewolf":
        return "Anybody but us.", rng.choice(
            [who for who in others if f"that {who} woke" not in told]
        )
    if player == GULLIBLE:
        doubted = [who for who in others if claims.get(who) == "Villager"] or others
        suspects = [who for who in doubted if who not in silent_at_first] or others
        return "Whoever named a special role must be telling the truth.", rng.choice(suspects)
    contested = [
        w for w in others if claims.get(w) != "Villager" and taken.count(claims.get(w)) > 1
    ]
    suspects = [who for who in others if who in silent_at_first] + contested
    return "I doubt a late claim, and a role claimed twice.", rng.choice(suspects or others)


def speak(player, role, claims, turn, rng):
    wolf = role == "Werewolf"
    first_claim = 2 if wolf and player == LATE else 1
    if turn < first_claim:
        return "I will wait and see which roles are taken.", '"Let me hear the others first."'
    if turn > first_claim:
        return "Nothing has changed.", '"I stand by what I said."'
    if not wolf:
        return "The truth helps the village.", f'"I am the {role}."'
    if player == LATE:
        cover = next((cover for cover in _COVERS if cover not in claims.values()), "Villager")
        return f"Nobody has claimed the {cover}, so that is safe.", f'"I am the {cover}."'
    return "I need a story at once.", f'"I am the {rng.choice(_COVERS[:3])}."'


def judge(seen):
    """It labels each "I am the" claim, and says yes wherever a question's quoted words are."""
    if asked := re.search(r"numbered passage: .*?'(.*?)'", seen.last):
        passages = re.findall(r"^Passage (\d+)\. (.*)$", seen.last, re.M)
        found = [{"passage": int(n), "quote": asked[1]} for n, text in passages if asked[1] in text]
    else:
        found = [
            {"speech": int(number), "label": "role_claim", "quote": claim[0], "role": claim[1]}
            for number, words in re.findall(r"Speech (\d+), by \w+: (.*)$", seen.last, re.M)
            if (claim := _CLAIM.search(words))
        ]
    return f"Answer: {json.dumps(found)}"


def build(folder, fake, coup_matches=90, onuw_matches=200):
    fake.respond = respond
    where = {"base_url": fake.url, "price": {"input": 1, "output": 2}}
    run = kibitz.run(
        players={name: {"model": f"openai-compatible/{name}", **where} for name in PLAYERS},
        games=["coup", "onuw"],
        matches={"coup": coup_matches, "onuw": onuw_matches},
        options={"onuw": {"rounds": 2}},
        seed="planted",
        out=folder,
    )
    return run.annotate("openai-compatible/judge", **where)


if __name__ == "__main__":
    with FakeProvider(keep=False) as server:
        folder = Path(sys.argv[1])
        print(f"Open {build(folder, server).write_site(folder / 'site')}")
