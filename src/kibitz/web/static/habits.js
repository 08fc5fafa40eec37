// The habits page shows one habit at a time: each player's rate, that rate split by opponent or
// side, and links to examples in the replays.
"use strict";

const filters = $("filters").elements;
const percent = (share) => `${Math.round(100 * share)}%`;

function choices(select, values) {
  const chosen = select.value;
  select.replaceChildren(...[...new Set(values)].map((value) => new Option(value, value, false, value === chosen)));
}

function rate(label, { hits, chances, low, high }) {
  const range = make("span", { className: "range", style: `left:${100 * low}%;width:${100 * (high - low)}%` });
  const dot = make("span", { className: "dot", style: `left:${(100 * hits) / chances}%` });
  const figure = make("span", { className: "figure" }, make("b", {}, percent(hits / chances)), make("small", {}, ` ${hits} of ${chances}`));
  const track = make("span", { className: "track", title: `${percent(low)} to ${percent(high)}` }, range, dot);
  return make("div", { className: "rate" }, make("span", { className: "who" }, label), track, figure);
}

function player(habit) {
  const splits = habit.splits.filter((split) => split.by === filters.by.value);
  const word = filters.by.value === "opponent" ? "against" : "as";
  const moments = habit.moments.map((moment) => {
    const link = make("a", { href: momentAddress("matches/", moment, habit.id) }, `${moment.match}, step ${moment.step}`);
    return make("li", {}, link, moment.quote && make("span", { className: "note", dir: "auto" }, ` “${moment.quote}”`));
  });
  const count = `${habit.hits > moments.length ? "Some moments" : "Moments"} (${moments.length})`;
  const list = moments.length > 0 && make("details", {}, make("summary", {}, count), make("ul", { className: "moments" }, ...moments));
  return make("li", {}, rate(habit.player, habit), ...splits.map((split) => rate(`${word} ${split.value}`, split)), list);
}

function show() {
  const ofGame = window.HABITS.filter((habit) => habit.game === filters.game.value);
  choices(filters.habit, ofGame.map((habit) => habit.name));
  const rows = ofGame.filter((habit) => habit.name === filters.habit.value);
  for (const option of filters.by.options) {
    option.disabled = Boolean(option.value) && !rows.some((habit) => habit.splits.some((split) => split.by === option.value));
    if (option.disabled && option.selected) filters.by.value = "";
  }
  const meaning = rows.length ? [rows[0].meaning, labelledTag(rows[0]) || ""] : ["This run has no habits yet."];
  $("meaning").replaceChildren(...meaning);
  $("rates").replaceChildren(...rows.map(player));
  $("rates").hidden = !rows.length;
  keepInAddress(formValues($("filters")));
}

function followLink() {
  const linked = window.HABITS.find((habit) => habit.id === inAddress().get("of"));
  if (linked) keepInAddress({ game: linked.game, habit: linked.name });
  choices(filters.game, window.HABITS.map((habit) => habit.game));
  choices(filters.habit, window.HABITS.map((habit) => habit.name));
  fillFromAddress($("filters"));
  show();
}

$("filters").onchange = show;
addEventListener("hashchange", followLink);
followLink();
