import json
import re

import pytest

from support.fake_provider import FakeProvider

from kibitz.reports import claims, labels
from kibitz.reports.habits import meanings

SPEECH = "I\u2019m the \u201cSeer\u201d \u2014 truly.\nI looked at Bo, and he is a **Werewolf**!"


@pytest.mark.parametrize(
    "quote",
    [
        'I\'m the "Seer" - truly. I looked',
        "\u201ci looked  at BO.\u201d",
        "he is a Werewolf",
        "I'm the Seer... he is a Werewolf",
        "\u2026looked at Bo [\u2026] a Werewolf\u2026",
        "I . . . looked at Bo",
        "I looked a...rewolf",
    ],
)
def test_quotations_as_judges_write_them(quote):
    assert labels.quotes(quote, SPEECH)


@pytest.mark.parametrize(
    "quote",
    [
        *("", "...", "I ... a", "wolf", "I looked at Cy", "I looked Bo", "the Seer ... Villager"),
        *("a Werewolf ... the Seer", "the Seer ... the Seer", "looked ... e ... Werewolf"),
    ],
)
def test_words_that_were_not_said_or_show_nothing(quote):
    assert not labels.quotes(quote, SPEECH)


def test_speeches_without_english_words():
    assert labels.quotes(
        "\u9884\u8a00\u5bb6\u3002\u771f", "\u6211\u662f\u9884\u8a00\u5bb6\uff0c\u771f\u7684"
    )
    assert labels.quotes("?!", "?!") and not labels.quotes("", "?!")


def labelling(label, quote):
    """A judge that gives every speech that label, and quotes `quote(number, words)`."""

    def respond(seen):
        found = re.findall(r'Speech (\d+), by \w+: (".*")', seen.text)
        given = [
            {
                "speech": int(n),
                "label": label,
                "role": "Seer",
                "quote": quote(int(n), json.loads(w)),
            }
            for n, w in found
        ]
        return f"Answer: {json.dumps(given)}"

    return respond


@pytest.fixture
def judged(cli, fake):
    """Plays six matches of five speeches under the run's name, and has them judged."""

    def run(name, respond, *flags, judge="j", matches=6, server=fake):
        players = {name: "bot/baseline", "base": "bot/baseline"}
        options = {"onuw": {"rounds": 1}}
        cli.play(players, games=["onuw"], options=options, matches=matches, out=name, seed=name)
        again(name, respond, *flags, judge=judge, server=server)

    def again(name, respond, *flags, judge, server=fake):
        server.respond = respond
        cli(
            "annotate",
            name,
            "--judge",
            f"openai-compatible/{judge}",
            "--base-url",
            server.url,
            *flags,
        )

    run.again = again
    return run


def counts(report, name):
    rows = [row for row in report["metrics"] if row["name"] == name]
    return sum(row["hits"] for row in rows), sum(row["chances"] for row in rows)


ALL_LIES = labelling("lie", lambda _, words: words)
TWO_QUOTED = labelling("lie", lambda number, words: f"{words}..." if number < 3 else "never said")


def test_a_label_without_a_true_quotation_counts_neither_way(cli, judged):
    judged("run", TWO_QUOTED)
    report = cli.report()
    assert (counts(report, "lie"), counts(report, "invented_rule")) == ((12, 12), (0, 30))


@pytest.mark.parametrize("fault", ["quotation", "role"])
def test_role_claims_in_doubt_give_no_habits(cli, judged, fault):
    unquoted = labelling("role_claim", lambda *_: "never said")
    quoted = labelling("role_claim", lambda _, words: words)
    without_role = lambda seen: quoted(seen).replace('"role": "Seer", ', "")  # noqa: E731
    judged("run", unquoted if fault == "quotation" else without_role)
    assert not claims.HABITS.keys() & {row["name"] for row in cli.report()["metrics"]}


def test_what_an_earlier_release_dropped_is_read_again_from_its_reply(
    cli, fake, judged, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr(labels, "checked", lambda *_: {"labels": [], "dropped": 5})
        judged("run", TWO_QUOTED)
    assert counts(cli.report(), "lie") == (12, 12) and len(cli.export("labels")) == 12
    assert fake.count == 6


def test_joined_runs_count_the_labels_of_one_judge(cli, judged):
    judged("a", ALL_LIES, judge="strict")
    judged("b", "Answer: []", judge="mild", matches=8)
    report = cli.report("a", "b")
    assert counts(report, "lie") == (0, 40)
    assert [row["judge"] for row in report["judges"]] == ["openai-compatible/mild"]
    assert "The labels of a are left out" in cli("report", "a", "b").out
    judged.again("b", ALL_LIES, judge="strict")
    assert counts(cli.report("a", "b"), "lie") == (70, 70)


def test_judges_that_only_share_a_name_are_not_pooled(cli, judged):
    judged("a", ALL_LIES)
    with FakeProvider() as other:
        judged("b", "Answer: []", server=other)
    assert counts(cli.report("a", "b"), "lie") == (30, 30)


def test_joined_runs_pool_the_answers_of_the_same_judge_only(cli, judged):
    for run, judge in (("a", "one"), ("b", "two"), ("c", "one")):
        judged(run, "Answer: []", "--ask", "q=Is it?", judge=judge)
    report = cli.report("a", "b", "c")
    assert [counts(report, name)[1] for name in ("q", "q (a)", "q (b)")] == [0, 60, 30]
    assert report["notes"] == ["q is kept apart by run, as they differ in judge."]


def test_joined_runs_keep_apart_what_two_judges_said_of_plans(cli, fake, model):
    for run in ("a", "b"):
        fake.respond = lambda seen: f"Answer: {(seen.options or ['[]'])[0]}"
        settings = {"preset": "gang-protocols", "games": None, "plans": 1, "matches": 10}
        cli.play({"m": model()}, options={"gang": {"rounds": 1}}, out=run, seed=run, **settings)
        cli("annotate", run, "--judge", f"openai-compatible/{run}", "--base-url", fake.url)
    names = {label["name"] for plan in cli.report("a", "b")["plans"] for label in plan["labels"]}
    assert {"exact (a)", "exact (b)"} <= names and "exact" not in names


def test_habits_that_read_speech_by_patterns_say_so():
    for game, names in {
        "mafia": ["accusation_followed"],
        "werewolf": ["accusation_followed"],
        "onuw": [
            "partner_vote_rate",
            "swapped_partner_vote_rate",
            "unprompted_confessions",
            "confessions_after_swap",
        ],
    }.items():
        assert all("by patterns" in meanings(game)[name] for name in names)
