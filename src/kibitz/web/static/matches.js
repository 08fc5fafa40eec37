"use strict";

const filters = $("filters").elements;
const list = pagedList(100, item, show);

const read = () =>
  window.MATCHES.map(([id, page, game, ending, flag, seats, condition, together]) => ({ id, page, game, ending, flag, seats, condition, together }));
const resultOf = (score) => (score === null ? "" : score === 1 ? "won" : score === 0 ? "lost" : "between");

function fits(match) {
  const wanted = (name, value) => !filters[name].value || filters[name].value === value;
  return (
    wanted("game", match.game) &&
    wanted("ending", match.ending) &&
    wanted("condition", match.condition) &&
    (match.flag || !filters.flagged.checked) &&
    match.seats.some(([player, side, score]) => wanted("player", player) && wanted("side", side) && wanted("result", resultOf(score)))
  );
}

function item(match) {
  const seats = match.seats.map(([player, side, score, swapped]) => {
    const aside = swapped > 0 && ` (${swapped} swapped seat${swapped > 1 ? "s" : ""} ${score === 1 ? "lost" : "won"})`;
    return make("span", { className: score === 1 ? "winner" : "" }, score === 1 && "★ ", player, side !== "all" && ` as ${side}`, aside);
  });
  const title = make("a", { href: `matches/${match.page}.html` }, match.id);
  const flag = match.flag && make("span", { className: "tag warn" }, match.flag);
  const about = make("span", { className: "note" }, [match.game, match.condition, match.ending].filter(Boolean).join(" · "));
  return make("li", {}, make("span", {}, title, " ", about, " ", flag), make("span", { className: "facts" }, ...seats));
}

function offerAll(matches) {
  for (const name of ["game", "ending", "condition"]) offer(filters[name], matches.map((match) => match[name]));
  const seats = matches.flatMap((match) => match.seats);
  offer(filters.player, seats.map(([player]) => player));
  offer(filters.side, seats.map(([, side]) => side).filter((side) => side !== "all"));
}

function show() {
  const matches = read();
  offerAll(matches);
  // Nearly every match has both a winner and a loser, so the result filter is disabled until a
  // player or side is chosen. Cooperative games need no such choice.
  const together = matches.every((match) => match.together || (filters.game.value && match.game !== filters.game.value));
  $("whose").hidden = together || filters.player.value || filters.side.value;
  filters.result.disabled = !$("whose").hidden;
  if (filters.result.disabled) filters.result.value = "";
  const found = matches.filter(fits);
  $("count").textContent = `${found.length} of ${matches.length} matches. A star marks the winner, or the winning side.`;
  list.fill(found);
  list.remember();
}

offerAll(read());
list.followLink();

if ("live" in document.body.dataset) {
  setInterval(() => {
    const before = JSON.stringify(window.MATCHES);
    const script = make("script", { src: `matches.js?${Date.now()}` });
    script.onload = () => (script.remove(), JSON.stringify(window.MATCHES) !== before && show());
    document.body.append(script);
  }, 5000);
}
