"use strict";

const PAGE = 100;
const filters = $("filters").elements;
let shown = PAGE;

const read = () =>
  window.MATCHES.map(([id, page, game, ending, flagged, seats]) => ({ id, page, game, ending, flagged, seats }));
const resultOf = (score) => (score === null ? "" : score === 1 ? "won" : score === 0 ? "lost" : "between");

function offer(select, values) {
  const known = new Set([...select.options].map((option) => option.value));
  for (const value of [...new Set(values)].sort()) if (!known.has(value)) select.add(new Option(value, value));
}

function fits(match) {
  const wanted = (name, value) => !filters[name].value || filters[name].value === value;
  return (
    wanted("game", match.game) &&
    wanted("ending", match.ending) &&
    (match.flagged || !filters.flagged.checked) &&
    match.seats.some(([player, , score]) => wanted("player", player) && wanted("result", resultOf(score)))
  );
}

function item(match) {
  const seats = match.seats.map(([player, side, score]) =>
    make("span", { className: score === 1 ? "winner" : "" }, score === 1 && "★ ", player, side !== "all" && ` as ${side}`),
  );
  const title = make("a", { href: `matches/${match.page}.html` }, match.id);
  const flag = match.flagged && make("span", { className: "tag warn" }, "fallback");
  const about = make("span", { className: "note" }, `${match.game} · ${match.ending}`);
  return make("li", {}, make("span", {}, title, " ", about, " ", flag), make("span", { className: "facts" }, ...seats));
}

function show() {
  const matches = read();
  offer(filters.game, matches.map((match) => match.game));
  offer(filters.ending, matches.map((match) => match.ending));
  offer(filters.player, matches.flatMap((match) => match.seats.map(([player]) => player)));
  const found = matches.filter(fits);
  $("count").textContent = `${found.length} of ${matches.length} matches. A star marks a winner.`;
  $("matches").replaceChildren(...found.slice(0, shown).map(item));
  $("more").hidden = found.length <= shown;
}

$("filters").onchange = () => ((shown = PAGE), show());
$("more").onclick = () => ((shown += PAGE), show());
show();

if ("live" in document.body.dataset) {
  setInterval(() => {
    const before = JSON.stringify(window.MATCHES);
    const script = make("script", { src: `matches.js?${Date.now()}` });
    script.onload = () => (script.remove(), JSON.stringify(window.MATCHES) !== before && show());
    document.body.append(script);
  }, 5000);
}
