// Choosing among options: by button, on the picture, or by ticking a set number of names.
"use strict";

const chooser = (() => {
  const MOST_BUTTONS = 24;
  const LONG = 18; // Options of more characters than this are set in two columns, like those that have a hint.
  const FINGER = 32; // A tap on a target of fewer pixels than this only selects it, and must be confirmed.
  let ask = null;
  let from = ""; // The first square clicked, in a move such as a2-a3 that takes two clicks.
  let selected = ""; // A whole option that waits to be confirmed.
  let ticked = [];
  let touch = null; // Where a finger came down, before the browser nudged it towards a target.

  const parts = () => [...$("picture").querySelectorAll("[data-action]")];
  const isSmall = (part) => Math.max(part.getBoundingClientRect().width, part.getBoundingClientRect().height) < FINGER;
  const button = (onclick, properties, ...label) => make("button", { type: "button", onclick, ...properties }, ...label);
  const verb = (option) => option.split(" ")[0];
  const optionFor = (name) => [name, `${from}-${name}`].find((option) => ask.options.includes(option));
  const starts = (name) => ask.options.some((option) => option.startsWith(`${name}-`));
  const offered = (name) => calm && Boolean(ask?.options) && (ask.pick ? ask.pick[1].includes(name) : Boolean(optionFor(name)) || starts(name));

  function tick(word) {
    const [count] = ask.pick;
    ticked = ticked.includes(word) ? ticked.filter((each) => each !== word) : [...ticked, word].slice(-count);
    refresh();
  }

  // Draws options that differ only in their target, such as "steal Bo" and "steal Cy", under one hint.
  function family(options) {
    const [first] = options;
    const hint = ask.hints[first] && make("small", {}, ask.hints[first]);
    if (options.length === 1) return button(() => act(first), { value: first }, first, hint);
    const targets = options.map((option) => button(() => act(option), { value: option, ariaLabel: option }, option.slice(verb(option).length)));
    return make("div", { className: "family" }, make("span", {}, make("b", {}, verb(first)), " ", hint), make("div", {}, ...targets));
  }

  function buttons() {
    if (ask.pick) {
      const ticks = ask.pick[1].map((word) => button(() => tick(word), { className: "tick", value: word }, word));
      return [...ticks, button(() => act(ticked.join(" "), true), { id: "confirm", className: "primary" })];
    }
    const confirm = button(() => act(selected), { id: "confirm", className: "primary" });
    if (ask.options.length <= MOST_BUTTONS) {
      const families = Map.groupBy(ask.options, (option) => (ask.hints[option] ? `${verb(option)} ${ask.hints[option]}` : option));
      return [...[...families.values()].map(family), confirm];
    }
    const select = make("select", { ariaLabel: "Your move" }, new Option("Choose…", ""), ...ask.options.map((option) => new Option(option, option)));
    select.onchange = () => ((selected = select.value), refresh());
    return [select, confirm];
  }

  function refresh() {
    for (const part of parts()) {
      const name = part.dataset.action;
      part.onclick = null; // Clear any handler left by compose.js.
      part.classList.toggle("offered", offered(name));
      part.classList.toggle("picked", Boolean(ask) && (name === from || ticked.includes(name) || [name, `${from}-${name}`].includes(selected)));
    }
    if (!ask) return;
    for (const each of $("choices").querySelectorAll("button")) {
      each.disabled = !calm;
      if (ask.pick && each.value) each.ariaPressed = ticked.includes(each.value);
    }
    const select = $("choices").querySelector("select");
    if (select) select.value = selected;
    const missing = ask.pick ? ask.pick[0] - ticked.length : 0;
    $("confirm").textContent = ask.pick ? (missing ? `Choose ${missing} more` : "Confirm") : `Play ${selected}`;
    $("confirm").hidden = !(ask.pick || select || selected);
    $("confirm").disabled = !calm || (ask.pick ? missing > 0 : !selected);
  }

  function clicked(event) {
    const target = touch ? document.elementFromPoint(touch.x, touch.y) : event.target;
    const part = target?.closest("[data-action]");
    const careful = touch && part && isSmall(part);
    touch = null;
    if (!ask || !calm) return;
    const name = part?.dataset.action;
    if (!part || !offered(name)) selected = ""; // A tap on something that is not on offer clears the selection.
    else if (ask.pick) return tick(name);
    else if (!optionFor(name)) [from, selected] = [name === from ? "" : name, ""];
    else if (careful && selected !== optionFor(name)) selected = optionFor(name);
    else return act(optionFor(name));
    refresh();
  }

  function begin(question) {
    ask = question?.options && !question.composed ? question : null;
    [from, selected, ticked] = ["", "", []];
    const wordy = ask && (Object.keys(ask.hints).length > 0 || ask.options.some((option) => option.length > LONG));
    $("choices").classList.toggle("explained", Boolean(wordy));
    $("choices").replaceChildren(...(ask ? buttons() : []));
  }

  $("picture").addEventListener("pointerdown", (event) => (touch = event.pointerType === "touch" ? { x: event.clientX, y: event.clientY } : null));
  $("picture").addEventListener("click", clicked, { capture: true });
  return { begin, refresh, isCrowded: () => parts().length > 100 };
})();
