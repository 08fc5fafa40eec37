"use strict";

const games = JSON.parse($("games").textContent);
const form = $("order");
const chosen = () => games.find((game) => game.name === form.elements.game.value);
const PERSON = "A person";

function optionField([name, schema]) {
  const title = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  let input = make("input", { type: "text", placeholder: "standard" });
  if (schema.enum) input = make("select", {}, ...schema.enum.map((value) => new Option(value)));
  else if (schema.type === "boolean") input = make("input", { type: "checkbox", checked: schema.default });
  else if (schema.type === "integer") {
    input = make("input", { type: "number", value: schema.default, min: schema.minimum ?? "", max: schema.maximum ?? "" });
  }
  input.name = name;
  const label = input.type === "checkbox" ? make("label", { className: "check" }, input, title) : make("label", {}, title, input);
  const fixed = schema.minimum !== undefined && schema.minimum === schema.maximum;
  return make("div", { hidden: fixed }, label, make("small", {}, schema.description));
}

function showSeats() {
  const count = Math.min(16, Number(form.elements.seats.value) || 0);
  const before = [...$("seats").querySelectorAll("select")].map((select) => select.value);
  const fields = Array.from({ length: count }, (_, at) => {
    const select = make("select", { name: "player" }, ...[PERSON, ...chosen().opponents].map((name) => new Option(name, name)));
    select.selectedIndex = Math.min(at, 1);
    if ([PERSON, ...chosen().opponents].includes(before[at])) select.value = before[at];
    return make("label", {}, `Player ${at + 1}`, select);
  });
  $("seats").replaceChildren(...fields);
}

function showGame() {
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
    retry("Try again", {}), " ", table.budget !== null && retry("Add to the budget", { more_budget: true }));
  const heading = make("span", {}, make("b", {}, table.title), " ", make("span", { className: "tag" }, table.state), " ", make("span", { className: "note" }, table.id));
  return make("li", {}, heading, make("span", { className: "facts links" }, ...links), paused);
}

let listed = "";
async function showTables() {
  const text = await fetch("tables").then((response) => response.text(), () => listed);
  if (text === listed) return;
  const tables = JSON.parse((listed = text));
  const hint = make("li", { className: "note" }, tables.length ? "Give each person their own link: whoever has it sees that seat's secrets." : "None yet.");
  $("tables").replaceChildren(...tables.map(tableItem), hint);
}

form.onchange = (event) => event.target.name === "game" && showGame();
form.onsubmit = async (event) => {
  event.preventDefault();
  const inputs = [...$("options").querySelectorAll("input, select")].filter((input) => input.value !== "");
  const options = Object.fromEntries(inputs.map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]));
  const players = new FormData(form).getAll("player");
  const opponents = players.filter((player) => player !== PERSON);
  try {
    const table = await post("tables", { game: chosen().name, options, opponents, people: players.length - opponents.length });
    $("problem").textContent = "";
    if (table.seats.length < 2) return location.assign(`/table/${table.seats[0]?.[1] ?? table.watch}/`);
    await showTables();
    $("tables").querySelector("a").focus();
  } catch (error) {
    $("problem").textContent = error.message;
  }
};
showGame();
showTables();
setInterval(showTables, 4000);
