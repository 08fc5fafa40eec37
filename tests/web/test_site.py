import json
import os
import signal
import zlib
from base64 import b64decode
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

import pytest

from support.browser import HOSTILE
from support.fake_provider import completion, fails, usual

from kibitz.games import catalogue
from kibitz.reports.report import report
from kibitz.web import replays
from kibitz.web.listings import packed
from kibitz.web.site import write_site

BOTS = {"strong": "bot/baseline", "weak": "bot/random"}


def site(cli, *runs):
    assert "index.html" in cli("report", *(runs or ["run"]), "--html", "a site").out
    return Path("a site").resolve().as_uri()


def test_a_run_writes_one_page_that_needs_no_other(cli, visit):
    assert "summary.html" in cli.play(BOTS, matches=4).out
    assert sorted(path.name for path in Path("run").glob("*.html")) == ["summary.html"]
    page = visit(Path("run/summary.html").resolve().as_uri())
    assert page.locator(".board .who").all_inner_texts() == ["strong", "weak"]
    assert len(page.traffic) == 1


def test_the_report_and_its_figures(cli, model, visit):
    players = BOTS | {name: model(price={"input": 1, "output": 1}) for name in ("$dear$ 模型", "m")}
    cli.play(players, games=["coup", "onuw"], matches=6)
    page = visit(site(cli) + "/index.html", viewport={"width": 360, "height": 700})
    assert page.locator(".board .range").count() == len(cli.report()["ratings"])
    for part in page.locator("summary").all():
        part.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for text in ("Head to head", "Bluff rate", "Bad replies", "Method and settings"):
        assert page.get_by_text(text).first.is_visible()
    links = page.locator("a[href^=figures], a[href^=matches]").evaluate_all(
        "all => all.map(a => a.getAttribute('href'))"
    )
    assert all(Path("a site", link.partition("#")[0]).is_file() for link in links)
    assert {"figures/onuw-sides.svg", "figures/coup-cost.png", "figures/onuw-wolf.svg"} <= set(
        links
    )
    assert "$dear$ 模型" in Path("a site/figures/coup-all.svg").read_text("utf-8")
    assert Path("a site/figures/coup-all.png").read_bytes().startswith(b"\x89PNG")


def test_head_to_head_counts_who_finished_above_whom(cli):
    cli.play(BOTS, matches=20, options={"coup": {"seats": 2}})
    wins = sum(
        s["score"] for m in cli.export("matches") for s in m["seats"] if s["player"] == "strong"
    )
    strong, weak = cli.report()["head_to_head"]
    assert (strong["wins"], strong["losses"], weak["wins"]) == (wins, 20 - wins, 20 - wins)


def test_the_first_page_does_not_grow_with_the_matches(cli):
    sizes = []
    for matches in (40, 1000):
        cli.play(BOTS, matches=matches, options={"coup": {"seats": 2}}, out=str(matches))
        sizes.append(Path(f"{matches}/summary.html").stat().st_size)
    assert sizes[1] < 1.05 * sizes[0]


def test_the_match_list_filters(cli, visit):
    cli.play(BOTS, games=["coup", "mafia"], matches=60, options={"coup": {"seats": 2}})
    page = visit(site(cli) + "/matches.html")
    assert page.locator("#found li").count() == 100
    page.click("#more")
    assert page.locator("#found li").count() == 120
    for name, value in (("game", "Coup"), ("player", "weak"), ("result", "won")):
        page.select_option(f"[name={name}]", value)
    weak = {"player": "weak", "side": "all", "team": "all", "score": 1}
    won = [match["id"] for match in cli.export("matches") if weak in match["seats"]]
    assert page.locator("#found a").all_inner_texts() == won


def test_a_replay_of_every_game_steps_by_key_slider_and_link(cli, visit):
    cli.play(BOTS, games=list(catalogue()))
    address, decisions = site(cli), cli.export("decisions")
    page = visit(address + "/matches.html")
    for game in catalogue():
        last = max(d["step"] for d in decisions if d["match"] == f"{game}-1") + 1
        page.goto(f"{address}/matches/{game}-1.html")
        pictures = {page.inner_html("#picture")}
        for step in range(1, 4):
            page.keyboard.press("ArrowRight")
            assert page.evaluate("location.hash") == f"#step={step}"
        page.locator("#step").fill(str(last - 1))
        pictures.add(page.inner_html("#picture"))
        page.goto(f"{address}/matches/{game}-1.html#step=last")
        page.wait_for_function(f"where.textContent == 'After step {last - 1} of {last - 1}'")
        assert len(pictures | {page.inner_html("#picture")}) == 3, game
        assert page.locator("#picture svg > *").count() > 3
        ending = cli("show", "run", f"{game}-1", "--seat", 0).out.splitlines()[-1]
        assert page.locator("#log li").last.inner_text() == ending


def test_viewpoints_bluffs_and_reasoning(cli, fake, model, visit):
    def greedy(seen):
        answer = next((o for o in ("tax", "pass") if o in seen.options), seen.options[0])
        return completion(seen, f"Answer: {answer}", message={"reasoning": "my own plan"})

    fake.respond = greedy
    cli.play({"m": model()}, options={"coup": {"max_turns": 3}})
    hands = [cli("show", "run", "coup-1", "--seat", s).out.splitlines()[1] for s in range(3)]
    page = visit(site(cli) + "/matches/coup-1.html#step=last")
    assert (
        page.locator("#log .tag", has_text="bluff").count()
        == sum("Duke" not in h for h in hands)
        > 0
    )
    assert page.locator(".thought", has_text="my own plan").count() == fake.count
    for view, draws in (("all", 3), ("1", 1), ("public", 0)):
        page.select_option("#view", view)
        log = page.inner_text("#log")
        assert log.count("You draw") == draws
        assert ("my own plan" in log) == ("bluff" in log) == (view == "all")
        assert (hands[1].split()[2] in page.inner_html("#picture")) == (view != "public")


def test_hostile_speech_and_names_do_nothing(cli, fake, model, visit):
    fake.respond = lambda s: completion(
        s, usual(s) if s.options else f"Answer: {HOSTILE}", message={"reasoning": HOSTILE}
    )
    cli.play({HOSTILE: model(), "b": "bot/random"}, games=["onuw"], matches=4)
    address = site(cli)
    page = visit(address + "/index.html")
    for path in (
        "index.html",
        "matches.html",
        "matches/onuw-1.html#step=9",
        "matches/onuw-2.html#step=last",
    ):
        page.goto(f"{address}/{path}")
        assert HOSTILE in page.inner_text("main") and page.locator("img[src=x]").count() == 0
    assert "<script" not in Path("a site/figures/onuw-all.svg").read_text("utf-8")


def test_speech_in_any_script_reaches_the_log_and_the_picture(cli, fake, model, visit):
    words = "caf\xe9 \u72fc \U0001f43a"
    fake.respond = lambda seen: usual(seen) if seen.options else f"Answer: {words}"
    cli.play({"a": model()}, games=["onuw"], matches=1)
    page = visit(site(cli) + "/matches/onuw-1.html#step=9")
    page.wait_for_selector("#picture svg")
    assert words in page.inner_text("#log") and words in page.text_content("#picture")


def test_half_of_a_surrogate_pair_can_be_put_in_a_page():
    value = {"text": "a\ud83d \xe9"}
    assert json.loads(zlib.decompress(b64decode(packed(value))).decode()) == value


def test_an_unfinished_match_publishes_no_secret(cli, fake, model):
    fake.respond = lambda seen: fails(402)(seen) if "Round 2" in seen.last else usual(seen)
    cli.play({"m": model()}, games=["onuw"], code=3)
    site(cli)
    text = Path("a site/matches/onuw-1.html").read_text("utf-8")
    assert (
        "I have a hunch" in text and "You are dealt" not in text and "private thought" not in text
    )


def test_a_site_replaces_only_a_site(cli):
    for run, game in (("one", "coup"), ("two", "onuw")):
        cli.play(BOTS, games=[game], out=run)
    site(cli, "one", "two")
    assert len(list(Path("a site/matches").iterdir())) == 4
    site(cli, "two")
    assert sorted(path.name for path in Path("a site/matches").iterdir()) == [
        "onuw-1.html",
        "onuw-2.html",
    ]
    Path("mine").mkdir()
    Path("mine/index.html").write_text("mine", encoding="utf-8")
    assert "another folder" in cli("report", "one", "--html", "mine", code=2).err
    assert [path.name for path in Path("mine").iterdir()] == ["index.html"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_and_the_button(cli, visit, scheme):
    cli.play(BOTS)
    page = visit(site(cli) + "/matches.html", color_scheme=scheme)

    def dark():
        return (
            int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])
            < 99
        )

    assert dark() == (scheme == "dark")
    page.click("#theme")
    assert dark() != (scheme == "dark")


def test_a_graded_replay_shows_the_better_move_and_its_forks(cli, visit):
    options = {"connect_four": {"opening": "C1 C2 C1 C2 C1 C2 C5 C5 C5 C5 C6 C6"}}
    cli.play({"a": "bot/random", "b": "bot/random"}, games=["connect_four"], options=options)
    assert cli.export("decisions")[0]["action"] != "C1", "the test needs the win to be missed"
    cli("grade", "run")
    cli("fork", "run", "connect_four-1", "--at", 0, "-p", "bot/baseline")
    page = visit(site(cli) + "/matches/connect_four-1.html#step=1")
    assert page.get_attribute(".better", "data-action") == "C1"
    assert page.get_by_text("C1 was better").is_visible() and page.locator(".graph .exact").count()
    page.get_by_text("Forks of this match").click()
    parent = page.url
    page.click(".list a")
    page.wait_for_url(lambda address: address != parent)
    assert "A fork of connect_four-1" in page.inner_text("main") and "wins" in page.inner_text(
        "#log"
    )


def test_other_processes_write_the_same_pages(cli, monkeypatch):
    cli.play(BOTS, games=["coup", "onuw"], matches=4)
    found, runs = report([Path("run")]), [Path("run")]
    monkeypatch.setattr("kibitz.web.site.figures", lambda _: ())
    write_site(found, runs, Path("alone"))
    monkeypatch.setattr(replays, "EVENTS_A_PROCESS", 1)
    monkeypatch.setattr(Future, "cancel", lambda _: False)
    monkeypatch.setattr(replays, "_write", lambda *_: pytest.fail("This process drew a page."))
    write_site(found, runs, Path("shared"), cores=2)
    alone, shared = (
        {page.name: page.read_bytes() for page in Path(folder, "matches").iterdir()}
        for folder in ("alone", "shared")
    )
    assert len(alone) >= 8 and alone == shared


@pytest.mark.skipif(os.name != "posix", reason="It sends a signal.")
def test_a_process_that_is_still_starting_leaves_ctrl_c_to_its_parent(cli, monkeypatch):
    class Interrupted(ProcessPoolExecutor):
        def submit(self, *work):
            future = super().submit(*work)
            for pid in self._processes:
                os.kill(pid, signal.SIGINT)
            return future

    cli.play(BOTS, matches=2)
    monkeypatch.setattr("kibitz.web.site.figures", lambda _: ())
    monkeypatch.setattr(replays, "EVENTS_A_PROCESS", 1)
    monkeypatch.setattr(replays, "ProcessPoolExecutor", Interrupted)
    monkeypatch.setattr(Future, "cancel", lambda _: False)
    monkeypatch.setattr(replays, "_write", lambda *_: pytest.fail("The other process died."))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        write_site(report([Path("run")]), [Path("run")], Path("site"), cores=2)
    finally:
        signal.signal(signal.SIGINT, before)
    assert len(list(Path("site/matches").iterdir())) == len(cli.export("matches"))


def test_a_site_is_written_where_no_process_can_be_started(cli, monkeypatch):
    def refuse(*_):
        raise OSError

    cli.play(BOTS, matches=4)
    monkeypatch.setattr(replays, "EVENTS_A_PROCESS", 1)
    monkeypatch.setattr(replays, "ProcessPoolExecutor", refuse)
    write_site(report([Path("run")]), [Path("run")], Path("site"), cores=2)
    assert len(list(Path("site/matches").iterdir())) == len(cli.export("matches"))


def test_a_replay_numbers_a_moment_as_fork_and_the_exports_do(cli, visit):
    cli.play(BOTS)
    decisions = [each for each in cli.export("decisions") if each["match"] == "coup-1"]
    chosen = next(each for each in decisions if each["step"] == 9)
    page = visit(f"{site(cli)}/matches/coup-1.html#moment=9&seat={chosen['seat']}")
    assert page.inner_text("#where") == f"After step 9 of {decisions[-1]['step']}"
    assert page.inner_text("#moment").startswith("Step 9: ")


def test_the_wins_of_the_sides_and_of_nobody_add_up(cli):
    deck = ["Minion", "Villager", "Villager", "Villager", "Seer", "Werewolf"]
    options = {"onuw": {"seats": 3, "deck": deck, "rounds": 1}}
    cli.play({"a": "bot/random", "b": "bot/random"}, games=["onuw"], matches=40, options=options)
    unwon = sum(not any(seat["score"] for seat in m["seats"]) for m in cli.export("matches"))
    (game,) = cli.report()["games"]
    assert game["wins"]["nobody"] == unwon > 0 and sum(game["wins"].values()) == game["matches"]
    assert f"nobody {unwon}" in cli("report", "run").out


def test_ten_long_names_leave_the_report_readable(cli, model, visit):
    players = {
        f"openai-compatible/Qwen/Qwen3-235B-A22B-Instruct-250{n}-FP8": model() for n in range(10)
    }
    cli.play(players, matches=10, options={"coup": {"seats": 2, "max_turns": 1}})
    address = Path("run/summary.html").resolve().as_uri()
    for width in (375, 1280):
        page = visit(address, viewport={"width": width, "height": 700})
        page.locator("details").evaluate_all("all => all.forEach(part => part.open = true)")
        assert page.locator(".settings dd").first.bounding_box()["width"] > 250
        hidden = "all => all.filter(table => table.scrollWidth > table.clientWidth).length"
        assert page.locator(".scroll").evaluate_all(hidden) == 0
    assert "Neighbours are not separated in places A1 to A" in page.inner_text("main")


def test_pages_give_away_neither_the_seed_nor_a_key_in_the_body(cli, fake, model):
    body = {
        "api_key": "sk-in-the-body",
        "route": {"aws_secret_access_key": "sk-deeper"},
        "top_k": 7,
    }
    cli.play({"m": model(extra_body=body), "b": "bot/random"}, seed="every-later-deal")
    assert fake.seen[0].body["api_key"] == "sk-in-the-body"
    cli("report", "run", "--html", "site")
    files = [Path("run/summary.html"), *Path("site").rglob("*.*")]
    published = b"".join(path.read_bytes() for path in files)
    assert b"top_k" in published and b"every-later-deal" not in published
    for key in ("sk-in-the-body", "sk-deeper"):
        assert key.encode() not in published and key not in cli("report", "run", "--json").out
