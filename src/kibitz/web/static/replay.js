// Steps through pictures that were drawn beforehand. It knows no rules.
"use strict";

let replay = JSON.parse($("replay").textContent);
const lastStep = () => replay.views.public.length - 1;
let step = 0;

function markup(runs) {
  const parts = runs.split(" ").filter(Boolean).flatMap((run) => {
    const [first, count = 1] = run.split("+").map(Number);
    return replay.parts.slice(first, first + count);
  });
  return parts.map((part) => (Array.isArray(part) ? `${part[0]}${markup(part[1])}</g>` : part)).join("");
}

function picture(view) {
  const [runs, description] = replay.frames[replay.views[view][step]];
  // The parts are SVG that Python has already escaped.
  $("picture").innerHTML = `<svg class="scene" role="img" viewBox="${replay.box}">${markup(runs)}</svg>`;
  $("picture").firstChild.setAttribute("aria-label", description);
  const better = view === "all" && replay.lines.find((line) => line.step === step && line.better)?.better;
  const parts = better ? [better, ...better.split("-")] : [];
  for (const part of $("picture").querySelectorAll("[data-action]")) part.classList.toggle("better", parts.includes(part.dataset.action));
  for (const end of ["x1", "x2"]) $("cursor")?.setAttribute(end, step);
}

function thought({ seat, about, reasoning, text }) {
  const kind = about !== "move" && make("span", { className: `tag${about === "notes" ? "" : " warn"}` }, about);
  const heading = make("b", {}, `${replay.names[seat]}, in private`);
  const reasons = reasoning && make("p", { className: "reasoning", dir: "auto" }, reasoning);
  return make("li", { className: "thought" }, heading, kind, reasons, text && make("p", { dir: "auto" }, text));
}

function told(line, view) {
  const heard = line.to && !line.speaker && (line.to.map((seat) => replay.names[seat]).join(", ") || "the referee");
  const tags = view === "all" ? [heard && { text: `to ${heard}` }, line.mark && { text: line.mark, kind: "warn" }] : [];
  return logLine(line, tags, line.speaker === replay.names[view]);
}

function log(view) {
  const heard = replay.lines.filter((line) => view === "all" || !line.to || line.to.includes(Number(view)));
  const entries = [
    ...(view === "all" ? replay.thoughts : []).map((each) => [each.step, () => thought(each)]),
    ...heard.map((line) => [line.step, () => told(line, view)]),
  ];
  const items = entries.filter(([at]) => at <= step).sort(([a], [b]) => a - b).map(([at, build]) => {
    const item = build();
    item.classList.toggle("now", at === step);
    return item;
  });
  $("log").replaceChildren(...items);
  $("log").scrollTop = $("log").scrollHeight;
}

function go(wanted, remember = true) {
  const view = $("view").value;
  step = Math.max(0, Math.min(lastStep(), wanted));
  Object.assign($("step"), { max: lastStep(), value: step });
  $("where").textContent = `Step ${step} of ${lastStep()}`;
  for (const score of document.querySelectorAll(".final")) score.hidden = step < lastStep();
  picture(view);
  log(view);
  if (remember) history.replaceState(null, "", `#step=${step}${view === "all" ? "" : `&view=${view}`}`);
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (Object.hasOwn(replay.views, link.get("view"))) $("view").value = link.get("view");
  const wanted = link.get("step") ?? (replay.finished ? "0" : "last");
  go(wanted === "last" ? lastStep() : parseInt(wanted, 10) || 0, false);
}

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
    replay = await response.json();
    if (replay.finished) {
      history.replaceState(null, "", "#step=last");
      location.reload();
    } else go(following ? lastStep() : step, false);
  }
})();
