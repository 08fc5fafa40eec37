"""Two people play Catan in a real browser, one of them on a phone, by tapping the picture."""

import re

from support.browser import HOSTILE, asked_next, table_folder

RESOURCES = ("wood", "brick", "wool", "grain", "ore")


def target(page, action):
    return page.locator(
        f"#picture .offered:is([data-action='{action}'], [data-action^='{action} |'])"
    )


def answering(page):
    """Waits for a question that can be answered, and returns a function that waits for its end."""
    page.locator("#turn.yours").wait_for()
    page.locator("#choices button:enabled, #picture .offered").first.wait_for()
    turn = page.get_attribute("#turn", "data-turn")
    return lambda: page.locator(f"#turn[data-turn='{turn}']").wait_for(state="detached")


def settle(page):
    """On a free corner inland."""
    done = answering(page)
    corner = next(at for at in (19, 31, 41, 29, 21, 9, 32) if target(page, f"settle {at}").count())
    if corner == 19:  # Once a game, begin by a button and then think again.
        page.get_by_role("button", name="settle\u2026").click()
        assert target(page, "settle 19").count() == 1
        page.get_by_role("button", name="Back").click()
    target(page, f"settle {corner}").click()
    roads = page.locator("#picture .offered[data-action^=road]")
    assert roads.count() == 3 and not page.locator(".offered[data-action^=settle]").count()
    roads.first.click()
    assert re.fullmatch(rf"settle {corner}; road \S+", page.inner_text("#choices .primary"))
    page.click("#choices .primary")
    done()


def hand(page):
    held = page.inner_text("#prompt").partition(".")[0]
    counts = {kind: int(count) for count, kind in re.findall(r"(\d+) (\w+)", held)}
    return {kind: counts.get(kind, 0) for kind in RESOURCES}


def plain_move(page):
    done, prompt = answering(page), page.inner_text("#prompt")
    if due := re.search(r"Discard (\d+)", prompt):
        for _ in range(int(due[1])):
            page.locator("#heaps .more:enabled").first.click()
        page.click("#verbs button")
    elif "robber" in prompt:
        target(page, "robber S").or_(target(page, "robber R")).first.click()
        page.locator("#choices button").first.click()
    else:
        page.locator("#choices button").first.click()
    done()


def test_two_people_settle_haggle_trade_and_finish(cli, serve, visit):
    links = serve().table("catan", 2, ["bot/random"], seats=3, max_turns=3)
    pages = [visit(links[0], viewport={"width": 375, "height": 700}), visit(links[1])]
    while "Place your" in (page := asked_next(pages)).inner_text("#prompt"):
        settle(page)
    while "Build, trade" not in (page := asked_next(pages)).inner_text("#prompt"):
        plain_move(page)
    (other,) = set(pages) - {page}
    me, you = (each.get_attribute("#you", "data-name") for each in (page, other))
    assert pages[0].evaluate("document.documentElement.scrollWidth") <= 375

    other.select_option("#to", me)
    other.fill("textarea", "I have ore to spare.")
    other.keyboard.press("Enter")
    page.wait_for_selector("#log .whisper >> text=ore to spare")

    done, before = answering(page), hand(page)
    page.click("#typing summary")
    page.fill("#typed input", "bank 19 sheep for an ore")
    page.keyboard.press("Enter")
    page.wait_for_selector("#problem >> text=It takes 19 wool, and you have")
    give = max(RESOURCES, key=before.get)
    target(page, give).click()
    page.get_by_label(f"You get: one more {RESOURCES[RESOURCES.index(give) - 1]}").click()
    page.fill("#words", HOSTILE)
    page.get_by_role("button", name=f"To {you}").click()
    done()

    done, theirs = answering(other), hand(other)
    assert HOSTILE in other.inner_text("#log") and not other.locator("img").count()
    get = max((kind for kind in RESOURCES if kind != give), key=theirs.get)
    target(other, get).click()
    other.get_by_label(f"You get: one more {give}").click()
    other.get_by_role("button", name="Counter").click()
    done()

    done = answering(page)
    page.get_by_role("button", name=f"trade with {you}").click()
    done()
    other.wait_for_selector(f"#log >> text={me} gives {you} 1 {give} for 1 {get}.")
    answering(page)
    assert hand(page) == before | {give: before[give] - 1, get: before[get] + 1}

    while page := asked_next(pages):
        plain_move(page)
    pages[0].click("#replay")
    pages[0].wait_for_selector("#log >> text=The turns are used up")
    cli("verify", table_folder())
