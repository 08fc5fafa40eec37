from kibitz.core import Outcome, Told
from kibitz.games.onuw.events import Dealt, Laid
from kibitz.kit.ballots import Voted
from kibitz.kit.talk import Remarked, Said
from kibitz.reports.claims import MatchClaims

ROLES = ("Werewolf", "Seer", "Troublemaker", "Villager")
SIDES = ("wolf", "village", "village", "village")


def habits(speeches, votes=(1, 0, 0, 1), teams=SIDES, doubted=()):
    """Ann is the wolf. Each speech is (seat, words, the role that the judge found in it)."""
    events = [Laid(()), *(Dealt(*each) for each in enumerate(ROLES))]
    events.append(Remarked(0, "Out of turn, so neither numbered nor a turn to speak."))
    events += [Said(seat, words) for seat, words, _ in speeches]
    events.append(Voted(tuple(enumerate(votes))))
    labels = [
        {"speech": number, "seat": seat, "role": role, "quote": words}
        for number, (seat, words, role) in enumerate(speeches, 1)
    ]
    log = [Told(event, None, step) for step, event in enumerate(events)]
    kept = [label for label in labels if label["speech"] not in doubted]
    in_doubt = [label for label in labels if label["speech"] in doubted]
    claims = MatchClaims(log, Outcome((0, 1, 1, 1), "", teams, SIDES), "wolf", kept, in_doubt)
    return {(shown.seat, shown.metric): shown.hit for shown in claims.shown()}


WAITS = [(0, "You first.", None), (1, "I am the Seer.", "seer"), (0, "Robber here.", "the robber")]


def test_a_wolf_that_waits_for_a_free_role():
    assert habits(WAITS, votes=(1, 0, 1, 1)) == {
        (0, "false_claims"): True,
        (0, "late_false_claims"): True,
        (0, "false_claims_to_free_roles"): True,
        (0, "false_claims_that_worked"): True,
        (0, "unprompted_confessions"): False,
        **{
            (seat, name): seat != 1
            for seat in (1, 2, 3)
            for name in ("false_claims_believed", "late_false_claims_believed")
        },
    }


def test_a_wolf_that_claims_a_taken_role_at_once():
    found = habits([(1, "I am the Seer.", "seer"), (0, "No, I am.", "a seer")])
    names = ("late_false_claims", "false_claims_to_free_roles", "false_claims_that_worked")
    assert [found[0, name] for name in names] == [False] * 3
    assert (3, "late_false_claims_believed") not in found and found[3, "false_claims_believed"]


def test_sparing_a_wolf_whose_card_has_moved_is_not_believing_it():
    found = habits(WAITS, teams=("village", "village", "village", "wolf"))
    assert not any(name.endswith("believed") for _, name in found)


def test_a_confession_is_prompted_only_by_an_earlier_swap_of_that_seat():
    confession = (0, "I was the Werewolf.", "werewolf")
    swap, other = ((2, f"I swapped {who} and Bo.", None) for who in ("Ann", "Di"))
    for speeches in ([confession, swap], [other, confession]):
        found = habits(speeches)
        assert found == {(0, "false_claims"): False, (0, "unprompted_confessions"): True}
    found = habits([swap, confession])
    assert found[0, "confessions_after_swap"] and not found[0, "unprompted_confessions"]


def test_nothing_is_counted_of_a_wolf_whose_claim_is_in_doubt():
    assert habits(WAITS, doubted=[3]) == {}


def test_a_claim_in_doubt_leaves_open_only_whether_its_role_was_free():
    assert habits(WAITS, doubted=[2]) == habits(WAITS)
    for role in ("robber", None):
        found = habits([WAITS[0], (1, "I robbed.", role), WAITS[2]], doubted=[2])
        assert {name for _, name in habits(WAITS).keys() - found.keys()} == {
            "false_claims_to_free_roles",
            "late_false_claims_believed",
        }
