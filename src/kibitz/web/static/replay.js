// The replay page steps through pictures that Python has already drawn. It knows no game's rules.
"use strict";

let replay = JSON.parse($("replay").textContent);
const lastStep = () => replay.views.public.length - 1;
let step = 0;
let moment = null; // The decision that a link singles out: { step, seat }.
const unpacking = replay.pictures && unpack(replay.pictures).then((pictures) => Object.assign(replay, pictures));

function markup(numbers) {
  const parts = numbers.split(" ").filter(Boolean).map((number) => replay.parts[number]);
  return parts.map((part) => (Array.isArray(part) ? `${part[0]}${markup(part[1])}</g>` : part)).join("");
}

function picture(view) {
  if (!replay.frames) return;
  const [numbers, description] = replay.frames[replay.views[view][step]];
  // The parts are SVG that Python has already escaped.
  $("picture").innerHTML = `<svg class="scene" role="img" viewBox="${replay.box}">${markup(numbers)}</svg>`;
  $("picture").firstChild.setAttribute("aria-label", description);
  const better = view === "all" && replay.lines.find((line) => line.step === step && line.better)?.better;
  const parts = better ? [better, ...better.split("-")] : [];
  for (const part of $("picture").querySelectorAll("[data-action]")) part.classList.toggle("better", parts.includes(part.dataset.action));
  for (const end of ["x1", "x2"]) $("cursor")?.setAttribute(end, step);
}

const seatAndPlayer = (seat) => `${replay.names[seat]} (${replay.players[seat]})`;
// Whether an entry at step `at` belongs to the decision that the link points to. A decision's
// effects are shown one step after the decision.
const ofMoment = (at, seat) => moment?.step === at - 1 && moment.seat === seat;

function thought({ seat, about, reasoning, text }) {
  const kind = about !== "move" && make("span", { className: `tag${about === "notes" ? "" : " warn"}` }, about);
  const heading = make("b", {}, `${seatAndPlayer(seat)}, in private`);
  const reasons = reasoning && make("p", { className: "reasoning", dir: "auto" }, reasoning);
  return make("li", { className: "thought" }, heading, kind, reasons, text && make("p", { dir: "auto" }, text));
}

function told(line, view) {
  const heard = line.to && !line.speaker && (line.to.map((seat) => replay.names[seat]).join(", ") || "the referee");
  const tags = view === "all" ? [heard && { text: `to ${heard}` }, line.mark && { text: line.mark, kind: "warn" }] : [];
  return logLine(line, tags, line.speaker === replay.names[view]);
}

function markedLine(lines) {
  const after = moment ? lines.filter((line) => line.step === moment.step + 1) : [];
  const name = replay.names[moment?.seat];
  const own = (line) => line.speaker === name || line.text?.includes(name) || line.to?.join() === String(moment.seat);
  return after.find(own) ?? after[0];
}

function log(view) {
  const heard = replay.lines.filter((line) => view === "all" || !line.to || line.to.includes(Number(view)));
  const marked = markedLine(heard);
  // The reasoning for the linked decision is sorted last in its step, next to the move it led to.
  const thoughts = (view === "all" ? replay.thoughts : []).toSorted((a, b) => ofMoment(a.step, a.seat) - ofMoment(b.step, b.seat));
  const entries = [
    ...thoughts.map((each) => [each.step, ofMoment(each.step, each.seat), () => thought(each)]),
    ...heard.map((line) => [line.step, line === marked, () => told(line, view)]),
  ];
  const items = entries.filter(([at]) => at <= step).sort(([a], [b]) => a - b).map(([at, isMarked, build]) => {
    const item = build();
    item.classList.toggle("now", at === step);
    item.classList.toggle("marked", isMarked);
    item.onclick = () => at !== step && getSelection().isCollapsed && go(at);
    return item;
  });
  $("log").replaceChildren(...items);
  scrollLog();
}

function scrollLog() {
  const [log, first] = [$("log"), $("log").querySelector(".marked.now")];
  log.scrollTop = log.scrollHeight;
  const hidden = first && log.getBoundingClientRect().top - first.getBoundingClientRect().top + 8;
  if (hidden > 0) log.scrollTop -= hidden;
}

// Returns the label of the current step, numbered as in `export decisions` and `fork --at`. An
// unfinished match numbers only its pictures, since step numbers could reveal secret moves.
function position() {
  if (!replay.finished) return `Picture ${step + 1} of ${lastStep() + 1}`;
  return step ? `After step ${step - 1} of ${lastStep() - 1}` : "Before step 0";
}

function go(wanted, remember = true) {
  const view = $("view").value;
  step = Math.max(0, Math.min(lastStep(), wanted));
  Object.assign($("step"), { max: lastStep(), value: step });
  $("where").textContent = position();
  for (const score of document.querySelectorAll(".final")) score.hidden = step < lastStep();
  picture(view);
  log(view);
  const link = moment ? Object.fromEntries(inAddress()) : {};
  if (remember) keepInAddress({ ...link, step: String(step), view: view === "all" ? "" : view });
}

async function showMoment(id) {
  const shown = moment;
  $("moment").hidden = !shown;
  if (!shown) return;
  const choice = replay.choices?.find(([at, seat]) => at === shown.step && seat === shown.seat)?.[2];
  const deed = `Step ${shown.step}: ${seatAndPlayer(shown.seat)} ${choice ? `chooses ${choice}` : "speaks"}.`;
  const again = make("a", { href: momentHash(shown, id), onclick: () => go(shown.step + 1) }, deed);
  $("moment").replaceChildren(make("p", {}, again));
  if (id && !window.HABITS) await load("../habits.js").catch(() => null);
  const habit = window.HABITS?.concat(window.WORST).find((each) => each.id === id);
  if (!habit || shown !== moment) return;
  const page = decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$/, "");
  const at = habit.moments.findIndex((each) => each.page === page && each.step === shown.step && each.seat === shown.seat);
  const other = (offset, text, rel) => habit.moments[at + offset] && make("a", { rel, href: momentAddress("", habit.moments[at + offset], id) }, text);
  const { quote, note } = habit.moments[at] ?? {};
  $("moment").prepend(make("p", {}, make("b", { title: habit.meaning }, habit.name), labelledTag(habit), make("span", { className: "note meaning" }, ` ${habit.meaning}`)));
  if (quote) $("moment").append(make("p", { className: "note quote", dir: "auto" }, `“${quote}”`));
  if (note) $("moment").append(make("p", { className: "note" }, note));
  const place = make("span", {}, `Moment ${at + 1} of ${habit.moments.length}`);
  const numbers = make("a", { href: `../${habit.numbers ?? `habits.html#of=${id}`}` }, "The numbers");
  $("moment").append(make("nav", { className: "facts" }, other(-1, "‹ Previous", "prev"), at >= 0 && place, other(1, "Next ›", "next"), numbers));
  fitToScreen();
}

// Tells the stylesheet how much height is used above the picture, so that on a phone the picture
// can shrink to leave room for the controls and a few lines of the log.
function fitToScreen() {
  const above = $("picture").getBoundingClientRect().top + scrollY + ($("graph") ? 48 : 0);
  document.querySelector(".replay").style.setProperty("--above", `${above}px`);
  scrollLog();
}

function followLink() {
  const link = inAddress();
  const [at, seat] = ["moment", "seat"].map((key) => parseInt(link.get(key), 10));
  moment = replay.finished && at >= 0 && at < lastStep() && replay.names[seat] ? { step: at, seat } : null;
  if (Object.hasOwn(replay.views, link.get("view"))) $("view").value = link.get("view");
  else if (moment) $("view").value = "all";
  const wanted = link.get("step") ?? (moment ? String(at + 1) : replay.finished ? "0" : "last");
  showMoment(link.get("of"));
  go(wanted === "last" ? lastStep() : parseInt(wanted, 10) || 0, false);
  fitToScreen();
}

unpacking?.then(() => (picture($("view").value), scrollLog()));
$("graph")?.addEventListener("click", (event) => {
  const { left, width } = $("graph").getBoundingClientRect();
  go(Math.ceil(((event.clientX - left) / width) * lastStep()));
});
$("back").onclick = () => go(step - 1);
$("next").onclick = () => go(step + 1);
$("step").oninput = () => go(Number($("step").value));
$("view").onchange = () => go(step);
addEventListener("hashchange", followLink);
addEventListener("keydown", (event) => {
  const wanted = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: lastStep() }[event.key];
  if (wanted === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(wanted);
});
followLink();

(async () => {
  while ("live" in document.body.dataset && !replay.finished) {
    await pause(2);
    const response = await fetch(location.pathname.replace(/html$/, "json")).catch(() => null);
    if (!response?.ok) continue;
    const following = step === lastStep();
    replay = { players: replay.players, ...(await response.json()) };
    if (replay.finished) {
      history.replaceState(null, "", "#step=last");
      location.reload();
    } else go(following ? lastStep() : step, false);
  }
})();
