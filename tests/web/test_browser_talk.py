"""People talk with each other and with models, in a real browser."""

from fake_provider import usual
from web.test_browser_play import PERSON, open_table, play, table_folder

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}


def links_of(lobby):
    lobby.wait_for_selector("#tables a")
    return lobby.locator("#tables a").evaluate_all("all => all.map(a => a.href)")


def say(page, words, to=None):
    if to is not None:
        page.select_option("#speech select", to)
    page.fill("textarea", words)
    page.keyboard.press("Enter")
    page.wait_for_selector(f"#log .own >> text={words}")


def test_two_people_and_two_models_talk_through_a_restart(cli, fake, serve, visit):
    def respond(seen):
        if "Only " in seen.last and "has whispered: " in seen.last:
            return 'Answer: "Mum is the word."'
        return 'Answer: "I hear you."' if "has just said" in seen.last else usual(seen)

    fake.respond = respond
    flags = ("-p", "m=openai-compatible/x", "--base-url", fake.url)
    server = serve(*flags)
    lobby = visit(server.lobby)
    open_table(lobby, "Coup", [PERSON, PERSON, "m", "m"], seats=4, max_turns=4)
    *seats, watch = links_of(lobby)
    one, two, spectator = visit(seats[0], **PHONE), visit("about:blank"), visit("about:blank")
    traffic = []
    for page, link in ((two, seats[1]), (spectator, watch)):
        page.on(
            "requestfinished", lambda r: "/sight" in r.url and traffic.append(r.response().text())
        )
        page.goto(link)
    people = [page.get_attribute("#you", "data-name") for page in (one, two)]
    friend, rival = (name for name in ("Ann", "Bo", "Cy", "Di") if name not in people)

    one.wait_for_selector(f"#turn.yours, #prompt:has-text('Waiting for {people[1]}')")
    fake.held = True
    say(one, f"{friend}, are you the Duke?")
    say(two, f"{rival}, do not believe it.")
    spectator.wait_for_selector(f"#thinking:has-text('{friend}'):has-text('{rival}')")
    server.kill()
    fake.held = False
    serve(*flags, port=server.port)
    for name in (friend, rival):
        two.wait_for_selector(f"#log .speech:has(b:text-is('{name}')):has-text('I hear you.')")
    say(one, "The password is swordfish.", to=friend)
    one.wait_for_selector("#log .whisper >> text=Mum is the word.")
    two.wait_for_selector(f"#log >> text={friend} has whispered to {people[0]}.")
    play([one, two])

    assert "has whispered" in "".join(traffic)
    prompts = [seen.text for seen in fake.seen if f"You are {rival}." in seen.text]
    assert any("has whispered" in prompt for prompt in prompts)
    assert not any(word in text for text in traffic + prompts for word in ("swordfish", "Mum is"))
    cli("verify", table_folder())
    one.click("#replay")
    one.wait_for_selector("#log >> text=swordfish")


def test_a_double_enter_keeps_the_next_speech_and_the_log_stays_put(serve, visit):
    page = visit(serve().lobby, **PHONE)
    open_table(page, "One Night Ultimate Werewolf", [PERSON] + ["bot/baseline"] * 4)
    while not page.locator("#silent").is_visible():
        play([page], turns=page.locator("#choices button").count() and 1)
    turn = int(page.get_attribute("#turn", "data-turn"))
    say(page, "I am a Villager.")
    page.wait_for_selector(f"#turn[data-turn='{turn + 1}']")
    page.keyboard.press("Enter")
    page.fill("textarea", "Truly I am.")
    page.evaluate("$('log').scrollTop = 0")
    page.evaluate("act('')")  # Others' lines arrive while the start is being read.
    page.wait_for_selector("#newer")
    page.wait_for_selector(f"#turn[data-turn='{turn + 2}']")
    assert page.inner_text("#log").count("says nothing") == 1
    assert page.evaluate("$('log').scrollTop") == 0
    page.click("#newer")
    page.wait_for_selector("#newer", state="hidden")


def test_a_long_night_gets_a_neutral_hint_and_no_talk(serve, visit):
    lobby = visit(serve().lobby)
    open_table(lobby, "Werewolf", [PERSON] * 2 + ["bot/baseline"] * 2, seats=4, wolves=1)
    page = visit("about:blank")
    page.clock.install()
    page.goto(links_of(lobby)[0])
    page.get_by_text("Close my eyes").click()
    page.wait_for_selector("text=Waiting for everyone to close their eyes")
    assert not page.locator("#speech:visible, #hint:visible, #thinking:visible").count()
    page.clock.fast_forward(61_000)
    page.wait_for_selector("#hint")


def test_an_avalon_team_is_picked_in_any_order_among_ten(serve, visit):
    lobby = visit(serve().lobby)
    open_table(lobby, "Avalon", [PERSON] * 10, seats=10, speeches=0)
    links = links_of(lobby)
    page = visit(links[-1], **PHONE)
    leader = page.wait_for_selector("#prompt:has-text('Waiting for')").inner_text()[12:-1]
    page.goto(lobby.get_by_text(f"Play as {leader}").evaluate("a => a.href"))
    page.tap("#picture .offered[data-action=Jo]")
    for name in ("Ed", "Ann", "Ed"):
        page.tap(f".tick[value={name}]")
    assert page.inner_text("#confirm") == "Choose 1 more" and page.is_disabled("#confirm")
    page.tap(".tick[value=Cy]")
    page.tap("#confirm")
    page.wait_for_selector("#log >> text=Ann, Cy and Jo")

    for link in links[:-1]:
        while not (ask := page.request.get(link + "sight").json()["ask"]):
            pass
        page.request.post(link + "act", data={"turn": ask["turn"], "action": "approve"})
    page.goto(links[0])
    page.get_by_text("Set out").tap()
    page.wait_for_selector("text=Waiting for the team to set out")
