// Searches speeches and reasoning, loading each part of the texts when it is first needed.
"use strict";

const CONTEXT = 140;
const filters = $("filters").elements;
const parts = new Map();
const list = pagedList(50, item, show);
let latest = 0;

function texts(file) {
  if (!parts.has(file)) parts.set(file, load(file).then(() => unpack(window.TEXTS[file])));
  return parts.get(file);
}

// Returns a pattern that finds `words`, ignoring case, spacing and the shape of apostrophes.
function patternFor(words) {
  const escaped = words.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(escaped.replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]"), "iu");
}

function item([row, found]) {
  const [start, end] = [found.index, found.index + found[0].length];
  const before = `${start > CONTEXT ? "…" : ""}${row.text.slice(Math.max(0, start - CONTEXT), start)}`;
  const after = `${row.text.slice(end, end + CONTEXT)}${end + CONTEXT < row.text.length ? "…" : ""}`;
  const link = make("a", { href: momentAddress("matches/", row) }, `${row.match}, step ${row.step}`);
  const who = `${row.player}${row.side === "all" ? "" : ` as ${row.side}`} ${row.kind === "reasoning" ? "reasons" : "says"}`;
  const text = make("div", { dir: "auto" }, before, found[0] && make("mark", {}, found[0]), after);
  return make("li", {}, link, make("span", { className: "facts" }, who), text);
}

async function show() {
  const [asked, mine] = [formValues($("filters")), ++latest];
  list.remember();
  const wanted = (name, value) => !asked[name] || asked[name] === value;
  const [pattern, found, counts] = [patternFor(asked.words), [], new Map()];
  const anything = Object.values(asked).some((value) => value.trim());
  for (const part of anything ? window.PARTS.filter((part) => wanted("game", part.game)) : []) {
    $("count").textContent = "Searching…";
    const rows = await texts(part.file);
    if (mine !== latest) return;
    for (const row of rows) {
      const place = wanted("player", row.player) && wanted("side", row.side) && wanted("kind", row.kind) && pattern.exec(row.text);
      if (!place) continue;
      found.push([row, place]);
      counts.set(row.player, (counts.get(row.player) ?? 0) + 1);
    }
  }
  const byPlayer = [...counts].sort(([, a], [, b]) => b - a).map(([player, count]) => `${player} (${count})`).join(", ");
  const idle = window.PARTS.length ? "Type a phrase, or choose a player." : "No finished match has any speech or reasoning.";
  $("count").textContent = !anything ? idle : found.length ? `Found ${found.length}: ${byPlayer}.` : "Nothing was found.";
  list.fill(found);
}

offer(filters.game, window.PARTS.map((part) => part.game));
offer(filters.player, window.PARTS.flatMap((part) => part.players));
offer(filters.side, window.PARTS.flatMap((part) => part.sides));
list.followLink();
