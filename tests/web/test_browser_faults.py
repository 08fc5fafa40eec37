"""Slips of the finger, the Back button, lost networks and closed tables, in a real browser."""

import re
from pathlib import Path

from support.browser import IN_SIGHT, PERSON, PHONE, asked_next, open_table, play
from support.fake_provider import FakeProvider, fails


def test_on_a_phone_a_gomoku_move_is_selected_and_then_confirmed(serve, visit):
    ann, bo = (visit(link, **PHONE) for link in serve().table("gomoku_19x19", 2)[:2])

    def tap(page, point, right=0, down=0):
        page.wait_for_selector("#picture .offered")
        box = page.locator(f"[data-action='{point}']").bounding_box()
        assert box["width"] > 17
        page.touchscreen.tap(
            box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down
        )

    for right, down in ((7, 0), (0, -7), (-7, 0), (0, 7)):
        tap(ann, "3,3")
        tap(ann, "10,10", right, down)
        assert ann.inner_text("#confirm") == "Play 10,10" and "plays" not in ann.inner_text("#log")
    assert all(ann.locator(f"[data-action='{at}']").evaluate(IN_SIGHT) for at in ("1,1", "19,19"))
    ann.tap("#confirm")
    for right in (0, 7):
        tap(bo, "3,3")
        tap(bo, "10,10", right)
        assert bo.is_disabled("#confirm") and not bo.locator(".picked").count()
    tap(bo, "9,9")
    tap(bo, "9,9")
    ann.wait_for_selector("#log >> text=plays 9,9")
    assert ann.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_lobby_keeps_its_choices_and_opens_one_table(fake, serve, visit):
    long = "openai-compatible/a-rather-long-name"
    page = visit(
        serve("-p", long, "-p", "openai-compatible/b", "--base-url", fake.url).lobby, **PHONE
    )

    def players():
        return page.locator("[name=player]").evaluate_all("all => all.map(each => each.value)")

    page.get_by_label("Werewolf", exact=True).check()
    assert players()[:4] == [PERSON, long, "openai-compatible/b", long]
    assert page.locator("[name=player]").first.bounding_box()["width"] > 8 * len(long)
    for select in page.locator("[name=player]").all()[1:]:
        select.select_option("bot/baseline")
    page.locator("[name=seats]").clear()
    page.locator("[name=seats]").press_sequentially("10")
    assert players() == [PERSON] + ["bot/baseline"] * 9
    page.evaluate("$('open').click(), $('open').click()")
    page.wait_for_url("**/table/*/")
    assert len(list(Path("runs/tables").glob("*/links.json"))) == 1 and not fake.count

    page.go_back()
    page.wait_for_selector("#tables a")
    for select in page.locator("[name=player]").all()[1:]:
        select.select_option("bot/baseline")
    game = page.locator("[name=game]:checked + span").inner_text()
    page.click("#open")
    page.wait_for_url("**/table/*/")
    assert page.inner_text("h1").startswith(game)


def test_buttons_explain_themselves_and_the_host_can_play_again(serve, visit):
    server = serve()
    page = visit(server.lobby)
    open_table(page, "The Gang", [PERSON, "bot/baseline", "bot/baseline"], seats=3)
    assert "your hand is the weakest" in page.inner_text("[value='take 0']")
    page.click("#lobby")
    open_table(page, "Coup", [PERSON, "bot/baseline"], seats=2, max_turns=3)
    while not asked_next([page]).locator("[value=tax]").count():
        play([page], turns=1)
    held = "Duke" in re.search(r"You draw .*", page.inner_text("#log"))[0]
    claim = "which you hold" if held else "a bluff for you"
    assert page.inner_text("[value=tax] small") == f"+3, claims the Duke, {claim}"
    play([page])
    ended = page.url
    assert page.inner_text("#prompt") == "You drew."
    assert page.inner_text("#why") == "Nobody won: turn cap."
    assert "human" not in page.inner_text("#turn")

    page.click("#open-rules")
    assert "Duke" in page.inner_text("#rulebook")
    page.click("#close-rules")

    guest = visit(ended)
    guest.wait_for_selector("#replay")
    assert server.lobby.split("/")[-2] not in guest.content()
    assert not guest.locator("#lobby:visible, button:text('Play again')").count()
    page.get_by_text("Play again").click()
    page.wait_for_url(lambda url: url != ended)
    page.wait_for_selector("#turn.yours")
    assert page.inner_text("h1").startswith("Coup")


def test_many_tabs_a_lost_network_and_a_closed_table(serve, visit):
    server = serve()
    page = visit(server.lobby)
    open_table(page, "Connect Four", [PERSON] * 2)
    page.wait_for_selector("#tables a")
    ann, _, watch = page.locator("#tables a").evaluate_all("all => all.map(a => a.href)")
    table = page.request.get(server.lobby + "tables").json()[0]
    page.goto(ann)
    tabs = [page.context.new_page() for _ in range(6)]
    for tab in tabs:
        tab.goto(watch, timeout=20_000)  # A request is held for 25 seconds.
        tab.wait_for_selector("text=Waiting for Ann", timeout=20_000)

    page.route("**/act", lambda route: route.abort())
    page.click("[value=C4]")
    page.wait_for_selector("#problem >> text=cannot be reached")
    page.unroute("**/act")
    page.wait_for_selector("#problem", state="hidden", timeout=20_000)
    page.click("[value=C4]")
    tabs[-1].wait_for_selector("#log >> text=plays C4", timeout=20_000)

    page.request.post(f"{server.lobby}tables/{table['id']}", data={"close": True})
    for each in (page, tabs[0]):
        each.wait_for_selector("#prompt >> text=This table has been closed.")
    page.evaluate("tell('act', { turn: 1, action: 'C1' })")
    assert "<" not in page.inner_text("#turn") and not page.is_visible("#speech")


def test_a_wrong_key_stops_the_deal_and_a_corrected_address_mends_it(fake, serve, visit):
    with FakeProvider() as wrong:
        wrong.respond = fails(401, "bad key")
        server = serve("-p", "m=openai-compatible/x", "--base-url", wrong.url)
        page = visit(server.lobby)
        page.goto(seat := server.table("werewolf", 1, ["m"])[0])
        page.wait_for_selector("#prompt >> text=The table is paused")
        assert not page.inner_text("#log")
        page.click("#lobby")
        assert "HTTP 401" in page.inner_text("#tables .problem")
        assert "#" not in page.inner_text("#tables") and "budget" not in page.inner_text("#tables")
        page.goto(seat)
        page.wait_for_selector("#prompt >> text=The table is paused")
        server.stop()
    serve("-p", "m=openai-compatible/x", "--base-url", fake.url, port=server.port)
    page.wait_for_selector("#log >> text=Your secret role is")
    assert "paused" not in page.inner_text("#prompt") and fake.count


def test_a_key_that_fails_at_night_looks_like_any_long_night(fake, serve, visit):
    fake.script.append("ready")
    fake.respond = fails(401, "bad key")
    server = serve("-p", "m=openai-compatible/x", "--base-url", fake.url)
    page = visit(server.lobby)
    page.clock.install()
    page.goto(server.table("werewolf", 1, ["m"])[-1])
    page.wait_for_selector("#prompt >> text=It is night")
    page.clock.fast_forward(61_000)
    assert "the host can see in the lobby" in page.wait_for_selector("#hint").inner_text()
    assert page.inner_text("#prompt").startswith("It is night")
    page.click("#lobby")
    assert "HTTP 401" in page.inner_text("#tables .problem")


def test_one_addition_to_the_budget_is_enough_to_go_on(fake, serve, visit):
    flags = ("--base-url", fake.url, "--price", "0,100", "--max-tokens", 1000, "--budget", 0.01)
    server = serve("-p", "m=openai-compatible/x", *flags)  # A call may cost ten budgets.
    page = visit(server.lobby)
    page.goto(seat := server.table("hex_7x7", 1, ["m"])[0])
    page.wait_for_selector("#prompt >> text=The table is paused")
    page.click("#lobby")
    why = page.inner_text("#tables .problem")
    assert "$0.01" in why and "block" not in why and "--budget" not in why and not fake.count
    add = page.get_by_role("button", name="to the budget")
    assert float(re.search(r"\$([\d.]+)", add.inner_text())[1]) > 0.1
    add.click()
    add.wait_for(state="detached")
    page.goto(seat)
    play([page], click="#picture .offered", turns=1)
    page.wait_for_selector("#log >> text=Bo (O) plays")
