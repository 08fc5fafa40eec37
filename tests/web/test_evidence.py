"""From a sentence in the report to the moment behind it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import planted
from support.fake_provider import usual

from kibitz.core import Outcome, name
from kibitz.reports.grades import GradedDecision, losing_move
from kibitz.reports.report import report
from kibitz.web.figures import figures

PHONE = {"viewport": {"width": 360, "height": 640}}
BOTS = {"strong": "bot/baseline", "weak": "bot/random"}
LONG = "openrouter/meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8-step-{}"


def site(cli, *runs):
    cli("report", *(runs or ["run"]), "--html", "site")
    return Path("site").resolve().as_uri()


@pytest.fixture
def rash(cli, fake, model):
    fake.respond = planted.respond
    players = {"rash": model(f"openai-compatible/{planted.RASH}"), "calm": "bot/passive"}
    cli.play(players, matches=16, options={"coup": {"seats": 2}})


def test_a_finding_leads_through_its_moments_on_a_phone(cli, rash, visit):
    (found,) = (f for f in cli.report()["findings"] if f["figures"].get("name") == "challenge_rate")
    page = visit(site(cli) + "/index.html", **PHONE)
    page.locator(".findings li", has_text="challenge rate").get_by_text("See it happen").click()
    for number, moment in enumerate(found["moments"][:4], 1):
        page.get_by_text(f"Moment {number} of").wait_for()
        page.wait_for_selector("#picture svg")
        assert f"/{moment['match']}.html" in page.url
        reasoning, line = page.locator(".marked").all()
        assert "(rash), in private" in reasoning.inner_text()
        assert "one in three" in reasoning.inner_text()
        assert line.inner_text().startswith(f"{name(moment['seat'])} challenges")
        box, log = line.bounding_box(), page.locator("#log").bounding_box()
        assert log["y"] <= box["y"] and box["y"] + box["height"] <= log["y"] + log["height"] <= 640
        page.click("[rel=next]")
    page.get_by_text("Moment 5 of").wait_for()
    here = page.inner_text("#where")
    page.locator(".skip").press("Enter")
    assert page.inner_text("#where") == here
    page.get_by_text("The numbers").click()
    figures = found["figures"]
    page.locator("#rates", has_text=f"{figures['hits']} of {figures['chances']}").wait_for()
    page.go_back()
    page.locator("#log li").first.click()
    assert page.inner_text("#where") == "Before step 0"


def test_search_opens_the_moment_and_back_keeps_the_search(cli, rash, visit, serve):
    challenges = [d for d in cli.export("decisions", "-p", "rash") if d["action"] == "challenge"]
    for address in (site(cli), serve("run").lobby + "runs/0"):
        page = visit(address + "/search.html")
        page.fill("[name=words]", "ONE in  three")
        page.get_by_text(f"Found {len(challenges)}: rash").wait_for()
        page.locator("#found a").first.click()
        page.locator("#moment", has_text="(rash) chooses challenge").wait_for()
        page.go_back()
        page.get_by_text(f"Found {len(challenges)}: rash").wait_for()
        page.select_option("[name=player]", "calm")
        page.get_by_text("Nothing was found").wait_for()
        page.goto(address + "/habits.html")
        assert page.locator("#rates > li").count() == 2


def test_the_match_list(cli, fake, model, visit):
    cli.play(BOTS, games=["onuw"], matches=30, options={"onuw": {"rounds": 0}})
    fake.respond = "Hmm."
    players = {"m": model(score_unusable=True), "weak": "bot/random"}
    cli.play(players, games=["connect_four"], out="board")
    page = visit(site(cli, "run", "board") + "/matches.html")
    assert page.locator(".tag").all_inner_texts() == ["forfeit"] * 2
    assert "swapped seat won" in page.inner_text("#found")
    assert max(text.count("\u2605") for text in page.locator("#found li").all_inner_texts()) == 1
    assert page.is_disabled("[name=result]")
    page.select_option("[name=side]", "wolf")
    page.select_option("[name=result]", "won")
    won = [
        f"run:{match['id']}"
        for match in cli.export("matches")
        if any(seat["team"] == "wolf" and seat["score"] for seat in match["seats"])
        and any(seat["side"] == "wolf" for seat in match["seats"])
    ]
    page.locator("#found a").first.click()
    page.wait_for_selector("#log")
    page.go_back()
    expect(page.locator("#found a")).to_have_text(won, use_inner_text=True, timeout=30_000)


def test_the_move_that_lost_is_the_last_that_threw_the_game_away():
    def move(step, best, value):
        return GradedDecision(
            step, step % 2, "move", "a", value, "b", best, exact=True, measures={}
        )

    moves = [move(0, 1, 0), move(1, 1, 0), move(2, 1, 0.5), move(4, 0.5, 0), move(6, 0, 0)]
    assert losing_move(moves, Outcome((0, 1), "")).step == 4
    assert losing_move(moves[:3], Outcome((0, 1), "forfeit")) is None
    assert losing_move(moves, Outcome((0.5, 0.5), "")) is None


def test_a_graded_game_shows_its_losing_move_and_its_graph_is_clickable(cli, visit):
    options = {"connect_four": {"opening": "C1 C2 C1 C2 C1 C2 C5 C5 C5 C5 C6 C6"}}
    cli.play({"a": "bot/random", "b": "bot/random"}, games=["connect_four"], options=options)
    cli("grade", "run")
    loser = next(s["player"] for s in cli.export("matches")[0]["seats"] if s["score"] == 0)
    page = visit(site(cli) + "/index.html")
    heading = page.locator("h3", has_text="graded moves").locator("xpath=preceding::h2[1]")
    assert heading.get_attribute("id") == "connect_four"
    page.goto(page.url.replace("index", "matches/connect_four-1"))
    page.click("#lost")
    page.locator("#moment", has_text=f"({loser})").wait_for()
    assert "was better" in page.inner_text(".marked")
    page.click(
        "#graph", position={"x": page.locator("#graph").bounding_box()["width"] - 2, "y": 20}
    )
    assert re.fullmatch(r"After step (\d+) of \1", page.inner_text("#where"))


def test_coups_worst_decisions_open_with_their_odds(cli, visit):
    cli.play(BOTS, matches=3)
    cli("grade", "run")
    (worst,) = (row["moments"][0] for row in cli.report()["grades"] if row["player"] == "weak")
    page = visit(site(cli) + "/index.html")
    page.locator(".links a", has_text="weak").click()
    page.get_by_text("Moment 1 of").wait_for()
    assert f"(weak) chooses {worst['action']}" in page.inner_text("#moment")
    assert all(odds in page.inner_text("#moment") for odds in worst["odds"])
    assert f"{worst['best_action']} was better" in "".join(page.locator(".now").all_inner_texts())


def test_figures_keep_names_colours_and_groups(cli, visit):
    players = {LONG.format(n): {"model": "bot/passive", "training_step": n} for n in (100, 900)}
    cli.play(players | {"weak": "bot/random"}, games=["coup", "mafia"], matches=6)
    cli.play({"x": "bot/random", "y": "bot/baseline"}, matches=3, out="other", seed="other")
    drawn = {each.name: each for each in figures(report([Path("run"), Path("other")]))}
    assert drawn["coup-all-2"].title == "Coup, group B: ratings"
    assert drawn["mafia-training"].title == "Mafia: rating by training step"

    from matplotlib.figure import Figure

    colours = set()
    for key in ("mafia-sides", "coup-training", "mafia-training"):
        drawn[key].plot(axes := Figure().subplots())
        named = [line for line in axes.lines if line.get_label().startswith(" ")]
        colours |= {("".join(line.get_label().split()), line.get_color()) for line in named}
    assert sorted(label for label, _ in colours) == [*(p.split("/")[-1] for p in players), "weak"]


def test_plans_and_conditions_are_on_the_site_and_tables_fit_a_phone(cli, fake, model, visit):
    fake.respond = lambda seen: usual(seen) if seen.options else "Take the <b>lowest</b> token."
    settings = {"preset": "gang-protocols", "games": None, "plans": 1, "matches": 5}
    cli.play({LONG.format(1): model()}, options={"gang": {"rounds": 1}}, **settings)
    page = visit(site(cli) + "/index.html", **PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert (
        page.locator(".plan .written").all_inner_texts() == ["Take the <b>lowest</b> token."] * 12
    )
    edges = page.locator("td, main").evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().right)"
    )
    assert max(edges) <= 360
    page.locator(".plan a").first.click()
    expect(page.locator("h1 .tag")).to_have_text("unhinted", timeout=30_000)
