"""Helpers for tests that play at a table in a real browser."""

from contextlib import ExitStack, suppress
from pathlib import Path

from playwright.sync_api import Error

HOSTILE = "</script></text><img src=x onerror=alert(1)><script>alert(2)</script>${alert(3)}"
PERSON = "A person"
TELL_OF_TURNS = """() => {
  window.watch ??= new MutationObserver(() => console.debug("turn"));
  watch.observe($("turn"), { attributes: true });
}"""
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
IN_SIGHT = """part => {
  const { left, top, right, bottom } = part.getBoundingClientRect();
  const at = (y) => part.contains(document.elementFromPoint((left + right) / 2, y));
  return at(top + 2) && at(bottom - 2);
}"""


def open_table(page, game, players, **options):
    page.get_by_label(game, exact=True).check()
    for name, value in options.items():
        field = page.locator(f"#options [name={name}]")
        field.set_checked(value) if isinstance(value, bool) else field.fill(str(value))
    for select, player in zip(page.locator("#seats [name=player]").all(), players, strict=True):
        select.select_option(player)
    page.get_by_text("Open the table").click()
    if players.count(PERSON) == 1:
        page.wait_for_url("**/table/*/")


def asked_next(pages):
    """Waits for a page to have a question, or gives None once the game is over on all."""
    first = pages[0]
    if len(pages) == 1:
        first.wait_for_selector("#turn.yours, #turn.over")
        return first if first.evaluate("Boolean(sight.ask)") else None

    def stir(_):  # Playwright waits on one page at a time, so the first hears for the rest.
        with suppress(Error):
            first.evaluate("window.stirred = true")

    with ExitStack() as stack:
        for page in pages:
            page.on("console", stir)
            stack.callback(page.remove_listener, "console", stir)
            page.evaluate(TELL_OF_TURNS)
        while True:
            first.evaluate("window.stirred = false")
            states = [page.evaluate("[!!sight.ask, !!sight.results]") for page in pages]
            for page, (asked, _) in zip(pages, states, strict=True):
                if asked:
                    return page
            if all(over for _, over in states):
                return None
            first.wait_for_function("() => stirred")


def play(pages, say="Good luck.", click="#choices button", turns=500):
    """Answer whatever is asked, until the game ends or `turns` answers are given."""
    while turns and (page := asked_next(pages)):
        ask, turns = page.evaluate("sight.ask"), turns - 1
        if ask["options"]:
            page.locator(click).first.click()
        else:
            page.fill("textarea", say)
            page.keyboard.press("Enter")
        page.wait_for_function("turn => sight.ask?.turn !== turn", arg=ask["turn"])


def table_folder():
    (folder,) = (path for path in Path("runs/tables").iterdir() if path.is_dir())
    return folder
