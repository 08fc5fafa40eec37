"""People talk with each other and with models, in a real browser."""

import pytest

from support.browser import IN_SIGHT, PHONE, asked_next, play, table_folder
from support.fake_provider import fails, usual

from kibitz.core import seat_of


def say(page, words, to=None):
    if to is not None:
        page.select_option("#to", to)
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
    server = serve(*flags, to_crash=True)
    *seats, watch = server.table("coup", 2, ["m", "m"], seats=4, max_turns=4)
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
    server.stop()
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
    two.click("#replay")
    spectator.click("#replay")
    for page in (two, spectator):
        page.wait_for_selector(f"#log >> text={friend} has whispered to {people[0]}.")
        assert "swordfish" not in page.evaluate("unpacking.then(() => JSON.stringify(replay))")


def test_a_reload_keeps_a_half_typed_whisper_a_whisper(serve, visit):
    *seats, watch = serve().table("coup", 3, seats=3)
    page = visit(seats[0])
    page.select_option("#to", "Cy")
    page.fill("textarea", "I hold the")
    for come_back in (page.reload, lambda: (page.goto(watch), page.go_back())):
        come_back()
        page.wait_for_selector("#send:text-is('Whisper')")
        assert (page.input_value("textarea"), page.input_value("#to")) == ("I hold the", "Cy")
    page.press("textarea", "Enter")
    page.wait_for_selector("#log .whisper >> text=I hold the")
    heard = ["I hold the" in page.request.get(to + "sight").text() for to in (*seats, watch)]
    assert heard == [True, False, True, False]


def test_a_turn_to_speak_does_not_make_a_whisper_the_speech(serve, visit):
    page = visit(serve().table("coup", 3, seats=3)[0])
    page.wait_for_selector("#turn.yours")
    page.select_option("#to", "Cy")
    page.fill("textarea", "I hold the Duke.")
    # The lobby's tables never ask a person for a speech where there are whispers, but a game may.
    page.evaluate("sight.ask = { ...sight.ask, options: null }; chat.refresh()")
    with page.expect_request(lambda request: request.method == "POST") as sent:
        page.press("textarea", "Enter")
    assert sent.value.url.endswith("/say") and sent.value.post_data_json["to"] == "Cy"


@pytest.mark.parametrize(("game", "seats"), [("coup", 3), ("coup", 6), ("catan", 3)])
def test_on_a_phone_the_talk_the_box_and_every_move_are_in_sight(serve, visit, game, seats):
    links = serve().table(game, seats, seats=seats)
    page = visit(links[0], **PHONE)
    page.wait_for_selector("#turn.yours")
    page.request.post(links[1] + "say", data={"words": "I shall be frank with you all. " * 40})
    for _ in range(4):  # Lines that come after it.
        page.request.post(links[1] + "say", data={"words": "Psst.", "to": "Cy"})
    page.wait_for_selector("#log .event:has-text('has whispered') >> nth=3")
    parts = page.locator("#choices button:visible, #log .speech, textarea, #send, #to").all()
    assert len(parts) > 4 and all(part.evaluate(IN_SIGHT) for part in parts)
    assert page.locator("#log li").last.evaluate(IN_SIGHT)
    assert page.locator("textarea").bounding_box()["width"] > 250
    assert page.locator(".left").bounding_box()["height"] > 200
    assert page.evaluate("document.documentElement.scrollHeight") == 667

    page.tap("#read")
    speech = page.locator("#log .speech")
    assert speech.evaluate("speech => speech.scrollHeight <= speech.clientHeight")
    page.get_by_text("Show the table").tap()
    assert page.is_visible("#picture")


def test_an_answer_that_fails_is_noticed_by_the_speaker_alone(fake, serve, visit):
    fake.respond = fails(401, "bad key")
    server = serve("-p", "m=openai-compatible/x", "--base-url", fake.url)
    page = visit("about:blank", **PHONE)
    while not page.locator("[data-name=Ann]").count():  # Until a person is the first to move.
        links = server.table("coup", 2, ["m"], seats=3)
        page.goto(links[0])
    page.wait_for_selector("#turn.yours")
    say(page, "Anybody there?")
    page.wait_for_selector("#log .notice >> text=/^No answer from (Bo|Cy).$/")
    assert "No answer" not in "".join(page.request.get(to + "sight").text() for to in links[1:])
    say(page, "Never mind.")
    before = page.inner_text("#log").split("Never mind.")[0]
    page.reload()
    page.wait_for_selector("#turn.yours")
    assert page.inner_text("#log").startswith(before)


def test_bots_do_not_say_that_a_person_who_named_somebody_named_nobody(serve, visit):
    server, page, said = serve(), visit("about:blank"), ""
    for _ in range(3):
        page.goto(server.table("mafia", seats=5, mafia=1)[0])
        you = page.get_attribute("#you", "data-name")
        other = "Bo" if you == "Ann" else "Ann"
        play([page], say=f"I think it is {other}. Lets get rid of {other}")
        said += page.inner_text("#log")
        assert f"{you} named nobody" not in page.inner_text("#log")
    assert "Lets get rid of" in said


def test_a_double_enter_keeps_the_next_speech_and_the_log_stays_put(serve, visit):
    page = visit(serve().table("onuw")[0], **PHONE)
    while asked_next([page]).evaluate("sight.ask.options"):
        play([page], turns=1)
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
    seat, *_ = serve().table("werewolf", 2, seats=4, wolves=1)
    page = visit("about:blank")
    page.clock.install()
    page.goto(seat)
    page.get_by_text("Close my eyes").click()
    page.wait_for_selector("text=Waiting for everyone to close their eyes")
    assert not page.locator("#speech:visible, #hint:visible, #thinking:visible").count()
    page.clock.fast_forward(61_000)
    page.wait_for_selector("#hint")


def test_an_avalon_team_is_picked_in_any_order_among_ten(serve, visit):
    links = serve().table("avalon", 10, seats=10, speeches=0)
    page = visit(links[-1], **PHONE)
    leader = page.wait_for_selector("#prompt:has-text('Waiting for')").inner_text()[12:-1]
    page.goto(links[seat_of(leader)])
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
