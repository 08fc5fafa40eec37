// A seat, or a spectator. It shows what the server sends, and knows no rules.
"use strict";

const MOST_BUTTONS = 24;
let sight = { tag: "", lines: [] };
let picked = "";
let due = 0; // When the time for a night choice is up.
let calm = true; // False for a moment after a new question, lest a double click answer it.

async function act(action, typed = false) {
  const { turn } = sight.ask;
  try {
    await post("act", { turn, action, typed });
    $("speech").elements.words.value = $("problem").textContent = "";
    sessionStorage.removeItem(location.pathname);
  } catch (error) {
    $("problem").textContent = error.message;
  }
}

// A move such as a2-a3 takes two clicks.
function offerOnPicture() {
  if (sight.ask?.composed) return composer.refresh();
  const options = (calm && sight.ask?.options) || [];
  for (const button of $("choices").querySelectorAll("button")) button.disabled = !calm;
  for (const part of $("picture").querySelectorAll("[data-action]")) {
    const name = part.dataset.action;
    const whole = [name, `${picked}-${name}`].find((option) => options.includes(option));
    const starts = options.some((option) => option.startsWith(`${name}-`));
    part.classList.toggle("offered", Boolean(whole) || starts);
    part.classList.toggle("picked", name === picked);
    part.onclick = whole ? () => act(whole) : starts ? () => ((picked = name === picked ? "" : name), offerOnPicture()) : null;
  }
}

function choices(options) {
  if (options.length <= MOST_BUTTONS) return options.map((option) => make("button", { type: "button", onclick: () => act(option) }, option));
  const select = make("select", { ariaLabel: "Your move" }, ...options.map((option) => new Option(option, option)));
  return [select, make("button", { type: "button", className: "primary", onclick: () => act(select.value) }, "Play")];
}

function results() {
  const rows = sight.results.map(([name, player, score]) => make("li", {}, make("b", {}, name), ` ${player} `, make("span", { className: "tag" }, `scored ${Number(score.toFixed(2))}`)));
  return [make("ul", { className: "roster" }, ...rows), make("a", { id: "replay", href: "replay#step=last", className: "button primary" }, "See what everyone was thinking")];
}

function status() {
  if (sight.results) return "The game is over.";
  if (sight.paused) return "The table is paused, and nothing is lost. The host can see why in the lobby.";
  if (sight.ask) return sight.ask.prompt.split("\n").at(-1);
  if (sight.waiting?.length) return `Waiting for ${sight.waiting.join(", ")}…`;
  if (sight.dusk) return "Waiting for everyone to close their eyes…";
  return sight.night ? "It is night…" : "Waiting…";
}

function tick() {
  const left = Math.ceil((due - Date.now()) / 1000);
  $("clock").hidden = sight.due == null;
  $("clock").textContent = left > 0 ? `${left} s left. A later answer holds up the night, which others may notice.` : "The night is waiting for you.";
}

function show(before) {
  const { ask } = sight;
  due = Date.now() + 1000 * sight.due;
  tick();
  $("picture").innerHTML = sight.picture ?? ""; // SVG that Python has already escaped.
  $("prompt").textContent = status();
  $("turn").classList.toggle("yours", Boolean(ask));
  document.title = document.title.replace(/^(Your turn · )?/, ask ? "Your turn · " : "");
  $("turn").dataset.turn = ask?.turn ?? "";
  if (!ask || ask.turn !== before.ask?.turn) {
    picked = "";
    calm = false;
    setTimeout(() => ((calm = true), offerOnPicture()), 400);
    const byKeyboard = document.activeElement === document.body || $("turn").contains(document.activeElement);
    $("choices").replaceChildren(...(sight.results ? results() : choices(ask?.composed ? [] : ask?.options ?? [])));
    composer.begin(ask);
    $("speech").hidden = !ask || Boolean(ask.options);
    if (ask) $("speech").elements.words.maxLength = ask.limit;
    // The question, not a button: a stray key must not make a move.
    if (ask && byKeyboard) (ask.options ? Object.assign($("prompt"), { tabIndex: -1 }) : $("speech").elements.words).focus({ preventScroll: true });
  }
  offerOnPicture();
  const fresh = sight.lines.slice($("log").children.length);
  $("log").append(...fresh.map((line) => logLine(line, [], line.speaker === $("you").dataset.name)));
  if (fresh.length) $("log").scrollTop = $("log").scrollHeight;
}

$("speech").onsubmit = (event) => (event.preventDefault(), act($("speech").elements.words.value));
$("speech").elements.words.onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), $("speech").requestSubmit();
};
$("speech").elements.words.value = sessionStorage.getItem(location.pathname) ?? "";
$("speech").oninput = (event) => sessionStorage.setItem(location.pathname, event.target.value);
setInterval(tick, 250);
$("silent").onclick = () => act("");
$("rules").replaceChildren(...$("rules").textContent.split(/\n+/).map((line) =>
  line.startsWith("#") ? make("h4", {}, line.replace(/^#+ /, "")) : make("p", {}, line.replace(/^- /, "• "))));

(async () => {
  while (!sight.results) {
    try {
      const response = await fetch(`sight?known=${sight.tag}`);
      if (!response.ok) throw new Error(await response.text());
      const before = sight;
      sight = await response.json();
      if (sight.tag !== before.tag) show(before);
      else await pause(0.2);
    } catch {
      $("prompt").textContent = "Reconnecting…";
      sight = { ...sight, tag: "" };
      await pause(1);
    }
  }
})();
