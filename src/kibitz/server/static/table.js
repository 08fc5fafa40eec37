// The page of a seat or a spectator. It shows what the server sends, and knows no rules.
"use strict";

const NIGHT = JSON.parse($("night").textContent);
const LONG_NIGHT = 60_000;
const LOBBY = localStorage.getItem("lobby"); // The lobby's address, which only the host's browser has.
let sight = { tag: "", lines: [] };
let due = 0; // When the time for a night choice is up.
let polling = new AbortController();
let nightSince = 0;
let calm = true; // False for a moment after a new question, so that a double click cannot answer it.

// Sends a move or a remark, and returns whether the server accepted it.
async function tell(address, body) {
  try {
    await post(address, body);
    $("problem").textContent = "";
    return true;
  } catch (error) {
    if (error.message === CLOSED) closeTable();
    else $("problem").textContent = error.message;
    if (error.message === OFFLINE) polling.abort(); // The next poll finds out when the server is back.
    return false;
  }
}

const act = (action, typed = false) => tell("act", { turn: sight.ask.turn, action, typed });

function offer() {
  (sight.ask?.composed ? composer : chooser).refresh();
  chat.refresh();
}

async function playAgain(event) {
  event.target.disabled = true;
  try {
    const table = await post(`${LOBBY}again`, { link: location.pathname.split("/").at(-2) });
    location.assign(table.seats.length > 1 ? LOBBY : `/table/${table.seats[0]?.[1] ?? table.watch}/`);
  } catch (error) {
    $("problem").textContent = error.message === CLOSED ? "Open the lobby again, at the address that the server printed." : error.message;
    event.target.disabled = false;
  }
}

function results() {
  const row = ([name, player, , fared, team]) => make("li", {}, make("b", {}, name), ` ${name === $("you").dataset.name ? "you" : player} `, make("span", { className: "tag" }, team ? `${team}, ${fared}` : fared));
  return [
    make("p", { id: "why" }, sight.ending[1]),
    make("a", { id: "replay", href: "replay#step=last", className: "button primary" }, "See every secret"),
    ...(LOBBY ? [make("button", { type: "button", onclick: playAgain }, "Play again")] : []),
    make("ul", { className: "roster" }, ...sight.results.map(row)),
  ];
}

function status() {
  if (sight.closed) return CLOSED;
  if (sight.results) return sight.ending[0];
  if (sight.paused) return "The table is paused, and nothing is lost. The host can see why in the lobby.";
  if (sight.ask) return sight.ask.prompt.split("\n").at(-1);
  if (sight.waiting?.length) return `${sight.out ? "You are out, and can only watch. " : ""}Waiting for ${sight.waiting.join(", ")}…`;
  if (sight.dusk) return NIGHT.waiting;
  if (sight.night) return NIGHT.during;
  return sight.picture ? "Waiting for a choice that is made in secret…" : "Setting the table…";
}

function tick() {
  const left = Math.ceil((due - Date.now()) / 1000);
  $("clock").hidden = sight.due == null;
  $("clock").textContent = left > 0 ? `${left} s left. A later answer holds up ${NIGHT.noun}, which others may notice.` : "The table is waiting for you.";
  // A long night gets the same hint whatever its cause, since the cause might reveal who is awake.
  $("hint").hidden = !nightSince || Date.now() - nightSince < LONG_NIGHT;
}

function showThinking() {
  const names = sight.thinking ?? [];
  $("thinking").hidden = !names.length;
  $("thinking").textContent = `${names.join(", ")} ${names.length > 1 ? "are" : "is"} thinking…`;
  for (const part of $("picture").querySelectorAll("[data-action]")) part.classList.toggle("thinking", names.includes(part.dataset.action));
}

function show(before) {
  const { ask } = sight;
  chat.scrolled(); // Read the scroll position before the layout changes, as its scroll event may not have fired yet.
  due = Date.now() + 1000 * sight.due;
  const hushed = sight.picture && !ask && !sight.results && !sight.paused && !sight.waiting.length;
  nightSince = hushed ? nightSince || Date.now() : 0;
  tick();
  if (sight.picture !== before.picture) $("picture").innerHTML = sight.picture ?? ""; // SVG that Python has already escaped.
  $("picture").classList.toggle("crowded", chooser.isCrowded());
  $("prompt").textContent = status();
  $("turn").classList.toggle("yours", Boolean(ask));
  $("turn").classList.toggle("over", Boolean(sight.results));
  document.title = document.title.replace(/^(Your turn · )?/, ask ? "Your turn · " : "");
  $("turn").dataset.turn = ask?.turn ?? "";
  if (!ask || ask.turn !== before.ask?.turn) begin(ask);
  offer();
  showThinking();
  chat.addLines();
}

let calming = 0;
function begin(ask) {
  calm = false;
  clearTimeout(calming);
  calming = setTimeout(() => ((calm = true), offer()), 400);
  const byKeyboard = document.activeElement === document.body || $("turn").contains(document.activeElement);
  const typing = document.activeElement === chat.words && chat.words.value;
  chooser.begin(ask);
  composer.begin(ask);
  $("turn").scrollTop = 0;
  chat.refresh();
  if (sight.results) $("choices").replaceChildren(...results());
  // Focus the question rather than a button, so that a stray key cannot make a move.
  if (ask && byKeyboard && !typing) (ask.options ? $("prompt") : chat.words).focus({ preventScroll: true });
}

function closeTable() {
  const before = sight;
  sight = { tag: "", lines: sight.lines, picture: sight.picture, waiting: [], closed: true };
  show(before);
  nightSince = 0;
  $("problem").textContent = "";
}

async function follow() {
  while (!sight.results && !sight.closed) {
    try {
      polling = new AbortController();
      const response = await fetch(`sight?known=${sight.tag}`, { signal: polling.signal });
      if (response.status === 404) return closeTable();
      if (!response.ok) throw new Error(response.statusText);
      const [before, fresh] = [sight, await response.json()];
      if (sight.closed) return;
      sight = fresh;
      if ($("problem").textContent === OFFLINE) $("problem").textContent = "";
      if (sight.tag !== before.tag) show(before);
      // The server answers at once if this machine has too many requests waiting, so pause before
      // asking again.
      else await pause(0.5);
    } catch {
      $("prompt").textContent = "Reconnecting…";
      sight = { ...sight, tag: "" };
      await pause(1);
    }
  }
}

$("prompt").tabIndex = -1;
$("hint").textContent = "This is taking a while. Somebody may be thinking, or the table may be paused: the host can see in the lobby.";
if (LOBBY) Object.assign($("lobby"), { href: LOBBY, hidden: false });
$("rules").replaceChildren(...$("rules").textContent.split(/\n+/).map((line) =>
  line.startsWith("#") ? make("h4", {}, line.replace(/^#+ /, "")) : make("p", {}, line.replace(/^- /, "• "))));
const pane = $("picture").parentNode;
const isCut = () => pane.scrollHeight - pane.scrollTop - pane.clientHeight > 8;
const showCut = () => Object.assign($("rest"), { hidden: pane.scrollHeight - pane.clientHeight <= 8, textContent: isCut() ? "More ↓" : "Top ↑" });
for (const part of [pane, $("picture")]) new ResizeObserver(showCut).observe(part);
pane.onscroll = showCut;
$("rest").onclick = () => (pane.scrollTop = isCut() ? pane.scrollHeight : 0);
$("open-rules").onclick = () => $("rulebook").showModal();
$("close-rules").onclick = () => $("rulebook").close();
setInterval(tick, 250);
follow();
