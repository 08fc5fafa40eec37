"use strict";

const { games, models, casts, characters } = JSON.parse($("offer").textContent);
const form = $("order");
const chosen = () => games.find((game) => game.name === form.elements.game.value);
const PERSON = "A person";
const LONGEST_SHOWN = 32;
const picks = []; // By seat, the players that the host has chosen, even for seats that are not shown now.
const cast = []; // By seat, the characters that the host has chosen.
let shown = ""; // The game whose options are on the page.

function optionField([name, schema]) {
  const title = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  let input = make("input", { type: "text", placeholder: "standard" });
  if (schema.enum) input = make("select", {}, ...schema.enum.map((value) => new Option(value)));
  else if (schema.type === "boolean") input = make("input", { type: "checkbox", checked: schema.default || name === "talk" });
  else if (schema.type === "integer") {
    input = make("input", { type: "number", value: schema.default, min: schema.minimum ?? "", max: schema.maximum ?? "" });
  }
  input.name = name;
  const label = input.type === "checkbox" ? make("label", { className: "check" }, input, title) : make("label", {}, title, input);
  const fixed = schema.minimum !== undefined && schema.minimum === schema.maximum;
  return make("div", { hidden: fixed }, label, make("small", {}, schema.description));
}

// The player for a seat that the host has not set: more of the last one chosen, or each model in turn.
function usualPlayer(at, offered) {
  if (at === 0) return PERSON;
  const last = picks.slice(0, at).findLast((pick) => pick !== PERSON && offered.includes(pick));
  return last ?? (models.length ? models[(at - 1) % models.length] : offered.includes("bot/baseline") ? "bot/baseline" : offered[1]);
}

function seatField(at) {
  const offered = [PERSON, ...chosen().opponents];
  const player = make("select", { name: "player" }, ...offered.map((name) => new Option(name, name)));
  player.value = offered.includes(picks[at]) ? picks[at] : usualPlayer(at, offered);
  const manners = [new Option("No character", ""), ...characters.map((title) => new Option(title, title))];
  const character = make("select", { name: "character", ariaLabel: `The character of player ${at + 1}` }, ...manners);
  character.value = cast[at] ?? "";
  character.onchange = () => (cast[at] = character.value);
  const whole = make("small"); // Shows the player's full name, since the drop-down list cuts a long one short.
  function fit() {
    character.hidden = !casts.includes(player.value);
    whole.textContent = player.value;
    whole.hidden = player.value.length <= LONGEST_SHOWN;
  }
  player.onchange = () => ((picks[at] = player.value), fit());
  fit();
  return make("div", { className: "seat" }, make("label", {}, `Player ${at + 1}`, player), whole, character);
}

function showSeats() {
  const count = Math.min(16, Number(form.elements.seats.value) || 0);
  $("seats").replaceChildren(...Array.from({ length: count }, (_, at) => seatField(at)));
}

function showGame() {
  shown = chosen().name;
  $("about").textContent = chosen().summary;
  $("options").replaceChildren(...Object.entries(chosen().options).map(optionField));
  form.elements.seats.oninput = showSeats;
  showSeats();
}

function tableItem(table) {
  const link = (text, token, end = "") => make("a", { href: `/table/${token}/${end}`, target: "_blank" }, text);
  const shared = (text, token) => {
    const anchor = link(text, token);
    const onclick = (event) => navigator.clipboard.writeText(anchor.href).then(() => (event.target.textContent = "copied"));
    const copy = navigator.clipboard && make("button", { type: "button", className: "quiet", ariaLabel: `Copy the link: ${text}`, onclick }, "copy");
    return make("span", {}, anchor, " ", copy);
  };
  const links = [...table.seats.map(([name, token]) => shared(`Play as ${name}`, token)), shared("Watch", table.watch)];
  if (table.state === "finished") links.push(link("Replay", table.watch, "replay"));
  const retry = (text, body) => make("button", { type: "button", onclick: () => post(`tables/${table.id}`, body).then(showTables) }, text);
  const close = () => confirm("Close this table? Its links will stop working.") && post(`tables/${table.id}`, { close: true }).then(showTables);
  links.push(make("button", { type: "button", className: "quiet", onclick: close }, "Close"));
  const paused = table.state === "paused" && make("div", {}, make("p", { className: "problem" }, table.pauses.join(" ")),
    retry("Try again", {}), " ", table.top_up > 0 && retry(`Add $${table.top_up.toFixed(2)} to the budget`, { more_budget: true }));
  const heading = make("span", {}, make("b", {}, table.title), " ", make("span", { className: "tag" }, table.state), " ", make("span", { className: "note" }, table.id));
  return make("li", {}, heading, make("span", { className: "facts links" }, ...links), paused);
}

let listed = "";
async function showTables() {
  const text = await fetch("tables").then((response) => (response.ok ? response.text() : ""), () => "");
  if (text && $("problem").textContent === OFFLINE) $("problem").textContent = "";
  if (!text || text === listed) return;
  const tables = JSON.parse((listed = text));
  const hint = make("li", { className: "note" }, tables.length ? "Give each person their own link: whoever has it sees that seat's secrets." : "None yet.");
  $("tables").replaceChildren(...tables.map(tableItem), hint);
}

form.onchange = (event) => event.target.name === "game" && showGame();
form.onsubmit = async (event) => {
  event.preventDefault();
  if ($("open").disabled) return;
  $("open").disabled = true;
  const inputs = [...$("options").querySelectorAll("input, select")].filter((input) => input.value !== "");
  const options = Object.fromEntries(inputs.map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]));
  const [players, titles] = ["player", "character"].map((name) => new FormData(form).getAll(name));
  const [opponents, characters] = [players, titles].map((all) => all.filter((_, at) => players[at] !== PERSON));
  try {
    const table = await post("tables", { game: shown, options, opponents, characters, people: players.length - opponents.length });
    $("problem").textContent = "";
    if (table.seats.length < 2) return location.assign(`/table/${table.seats[0]?.[1] ?? table.watch}/`);
    await showTables();
    $("tables").querySelector("a").focus();
    await pause(1); // Keep the button disabled for a moment, so that a double click opens only one table.
  } catch (error) {
    $("problem").textContent = error.message;
  }
  $("open").disabled = false;
};
// After Back, the browser may tick the earlier game without firing an event, so show that game's options again.
addEventListener("pageshow", () => setTimeout(() => {
  $("open").disabled = false;
  if (shown !== chosen().name) showGame();
  showTables();
}));
localStorage.setItem("lobby", location.pathname); // Table pages in the host's browser use this to link back to the lobby.
showGame();
setInterval(showTables, 4000);
