"""People play whole games in a real browser, against a real server process."""

import json
import re

from support.browser import (
    HOSTILE,
    PERSON,
    open_table,
    play,
    table_folder,
)
from support.fake_provider import completion, fails, usual

# The second click lands at the worst moment: just as the next question is shown.
DOUBLE_CLICK = """part => new Promise((done) => {
  const click = () => document.querySelector(`#picture [data-action=${part.dataset.action}]`)
    .dispatchEvent(new MouseEvent("click"));
  const [turn, send] = [document.getElementById("turn"), fetch];
  let moves = 0;
  window.fetch = (address, how) => ((moves += address === "act"), send(address, how));
  new MutationObserver((_, watch) => {
    if (turn.dataset.turn == "1") watch.disconnect(), click(), done(moves);
  }).observe(turn, { attributes: true });
  click();
})"""


def test_coup_with_talk_against_a_model_survives_a_reload_and_a_crash(cli, fake, serve, visit):
    fake.respond = lambda seen: completion(seen, message={"reasoning": "a cunning plan"})
    flags = ("-p", "rival=openai-compatible/x", "--base-url", fake.url, "--price", "1,1")
    server = serve(*flags, to_crash=True)
    page = visit(server.lobby)
    open_table(page, "Coup", [PERSON, "rival"], seats=2, max_turns=6)
    page.fill("textarea", "Good luck.")
    page.keyboard.press("Enter")
    page.wait_for_selector("#thinking", state="hidden")
    page.wait_for_selector(".speech.own + .speech")
    play([page], turns=1)
    page.wait_for_selector("#turn.yours")
    log, calls = page.inner_text("#log"), fake.count
    page.reload()
    page.wait_for_selector("#turn.yours")
    assert page.inner_text("#log") == log

    server.stop()
    page.wait_for_selector("text=Reconnecting")
    serve(*flags, port=server.port)
    page.wait_for_selector("text=Reconnecting", state="detached")
    assert (page.inner_text("#log"), fake.count) == (log, calls)
    play([page])
    assert any('says: "Good luck."' in seen.last for seen in fake.seen)
    assert "I have a hunch" in page.inner_text("#log") and "cunning" not in page.content()
    page.click("#replay")
    page.wait_for_url("**/replay*")
    assert "a cunning plan" in page.inner_text("#log")
    cli("verify", table_folder())


def test_one_night_with_two_people_and_a_spectator_leaks_nothing(cli, serve, visit):
    server = serve("--night-seconds", 0.05)
    links = server.table("onuw", 2, rounds=1)
    pages, sights = [visit("about:blank") for _ in links], [[] for _ in links]
    for page, link, seen in zip(pages, links, sights, strict=True):
        page.on("response", lambda r, seen=seen: "/sight" in r.url and seen.append(r.text()))
        page.goto(link)
    play(pages, say=HOSTILE)
    assert all(page.inner_text("#log").count(HOSTILE) == 2 for page in pages)
    assert not any(page.locator("img").count() for page in pages)

    everything = cli("show", table_folder(), "onuw-1").out
    for page, link, seen in zip(pages, links, sights, strict=True):
        you = page.get_attribute("#you", "data-name")
        own = re.findall(rf"^\[{you}\] (.*)", everything, re.M)
        before = [text for text in seen if "The cards are turned up" not in text]
        assert before and len(own) >= bool(you)
        for sight in map(json.loads, before):
            private = [
                t
                for line in sight["lines"]
                if re.match("You (?!are [A-Z])", t := line.get("text", ""))
            ]
            assert private == own[: len(private)]
            assert "The centre cards are" not in str(sight) and "bot/" not in str(sight)
            roles = set(re.findall("Werewolf|Seer|Robber|Troublemaker|Villager", sight["picture"]))
            spoken = " ".join(line.get("words", "") for line in sight["lines"])
            assert all(role in " ".join(own) + spoken for role in roles)
            assert sight["night"] == ("Day breaks" not in str(sight["lines"]))
            assert not (sight["night"] and sight["waiting"])
        tokens = [other.split("/")[-2] for other in (*links, server.lobby) if other != link]
        assert not any(token in "".join(seen) + page.content() for token in tokens)


def test_connect_four_by_clicking_the_board(cli, serve, visit):
    seat, _ = serve().table("connect_four", 1, ["engine/2"], talk=False)
    page = visit(seat, viewport={"width": 375, "height": 700})
    assert page.locator("#picture .offered").first.evaluate(DOUBLE_CLICK) == 1, "one move, not two"
    play([page], click="#picture .offered")
    last, you = page.locator("#log li").last.inner_text(), page.get_attribute("#you", "data-name")
    fared = "drew" if "drawn" in last else "won" if last.startswith(you) else "lost"
    assert re.search("wins|drawn", last) and page.inner_text("#prompt") == f"You {fared}."
    assert {d["player"] for d in cli.export("decisions", run=table_folder())} == {
        "human",
        "engine/2",
    }


def test_breakthrough_takes_two_clicks(serve, visit):
    page = visit(serve().table("breakthrough_6x6", 2)[0])
    for square in ("a2", "b3"):
        page.click(f".offered[data-action={square}]")
    page.wait_for_selector("#log >> text=plays a2-b3")


def test_a_running_experiment_is_shown_live(cli, fake, model, serve, visit):
    fake.respond = lambda seen: fails(402)(seen) if "Round 2" in seen.last else usual(seen)
    cli.play({"m": model()}, games=["onuw"], code=3)
    page = visit(serve("run").lobby)
    page.get_by_text("Matches").click()
    page.get_by_text("onuw-1").click()
    page.wait_for_selector(".speech")
    assert page.locator(".speech").count() == 5 and "You are dealt" not in page.content()
    fake.respond = usual
    cli("resume", "run")
    page.wait_for_selector("#log >> text=Winners")
    page.get_by_text("Report").click()
    assert page.inner_text(".stats dd >> nth=0") == "1"
