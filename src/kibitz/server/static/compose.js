// Lets a person build a move from parts: by tapping its words, by counting tokens in a form, or by typing.
// This script knows no rules. The server checks every move, and says what is wrong with it.
"use strict";

const composer = (() => {
  const FEW = 6;
  let ask = null;
  let options = []; // Each option as a list of words. A word includes the separator before it.
  let draft = []; // The words chosen so far.
  let taps = []; // The parts of the picture that were tapped to choose those words.
  let revealed = null; // The draft for which reveal() last scrolled the picture.
  let counts = []; // How many of each token are chosen in the form, by heap and then by word.

  const split = (text) => text.match(/;? ?[^ ;]+/g) ?? [];
  const bare = (word) => word?.replace(/^[; ]+/, "");
  const follows = (option, words, from = 0) => words.every((word, at) => bare(option[from + at]) === bare(word));
  const open = () => options.filter((option) => follows(option, draft));
  const whole = () => open().some((option) => option.length === draft.length);
  const button = (label, onclick, properties = {}) => make("button", { type: "button", onclick, disabled: !calm, ...properties }, label);

  function send(move, typed = false) {
    const words = $("words").value.trim();
    act(words ? `${move} ${JSON.stringify(words)}` : move, typed);
  }

  // The words that all of these options begin with.
  function shared([first, ...rest]) {
    const parting = first.findIndex((word, at) => rest.some((option) => option[at] !== word));
    return parting < 0 ? first : first.slice(0, parting);
  }

  // Makes one button for each word that can follow the first `from` words of the options `among`.
  function branches(among, from) {
    const groups = [...Map.groupBy(among.filter((option) => option[from]), (option) => option[from]).values()];
    if (groups.length === 1 && groups[0].length > 1 && (draft.length || among.length <= FEW)) return branches(among, from + 1);
    return groups.map((group) => {
      const words = shared(group);
      const label = bare(words.slice(draft.length).join(""));
      if (group.length === 1) return button(label, () => send(words.join("")));
      return button(`${label}…`, () => ((draft = words), refresh()));
    });
  }

  function choices() {
    const verbs = (ask.composed.form?.verbs ?? []).map(([, words]) => split(words)[0]);
    if (!draft.length) return branches(options.filter((option) => !verbs.includes(option[0])), 0);
    const move = draft.join("");
    const lead = whole() ? button(move, () => send(move), { className: "primary" }) : make("b", {}, move);
    return [lead, ...branches(open(), draft.length), button("Back", () => ((draft = []), (taps = []), refresh()))];
  }

  // Returns the handler for a tap on this part of the picture, if a tap there can do anything.
  function tapping(action) {
    if (whole() && action === taps.at(-1)) return () => send(draft.join(""));
    for (const words of action.split(" | ").map(split)) {
      // The first of this action's words may already be in the draft, chosen with a button.
      for (let from = draft.length; from >= 0 && from + words.length > draft.length; from--) {
        const fitting = open().filter((option) => follows(option, words, from));
        if (!fitting.length) continue;
        const chosen = fitting.length === 1 ? fitting[0] : fitting[0].slice(0, from + words.length);
        return () => ((draft = chosen), taps.push(action), refresh());
      }
    }
    const token = !draft.length && ask.composed.form?.heaps[0].tokens.find((each) => each.word === action);
    return token && counts[0][action] < token.most ? () => (($("form").open = true), count(0, token, 1)) : null;
  }

  function count(heap, token, change) {
    counts[heap][token.word] = Math.max(0, Math.min(token.most, counts[heap][token.word] + change));
    refresh();
  }

  function counter(heap, token) {
    const { label } = ask.composed.form.heaps[heap];
    const more = button("", () => count(heap, token, 1), { className: "more", ariaLabel: `${label}: one more ${token.word}`, title: token.word });
    more.innerHTML = token.face; // SVG that Python has already escaped.
    const fewer = button("", () => count(heap, token, -1), { className: "fewer", ariaLabel: `${label}: one less ${token.word}` });
    return make("span", { className: "token" }, more, fewer);
  }

  function filled(verb) {
    const heaps = ask.composed.form.heaps.map(({ lead }, at) => [lead, ...Object.entries(counts[at]).map(([word, n]) => n && `${n} ${word}`)]);
    return [verb, ...heaps.flat()].filter(Boolean).join(" ");
  }

  function refreshForm({ heaps }) {
    heaps.forEach(({ tokens }, heap) => tokens.forEach(({ word, most }, at) => {
      const [more, fewer] = $("heaps").children[heap].querySelectorAll(".token")[at].children;
      more.disabled = counts[heap][word] >= most;
      fewer.disabled = !counts[heap][word];
      fewer.textContent = counts[heap][word] ? `${counts[heap][word]} −` : word;
    }));
    const complete = counts.every((heap) => Object.values(heap).some(Boolean));
    for (const each of $("verbs").children) each.disabled = !calm || !complete;
  }

  function refresh() {
    const focused = $("choices").contains(document.activeElement);
    $("choices").replaceChildren(...choices());
    if (focused) $("choices").querySelector("button")?.focus({ preventScroll: true });
    if (ask.composed.form) refreshForm(ask.composed.form);
    for (const part of $("picture").querySelectorAll("[data-action]")) {
      part.onclick = calm ? tapping(part.dataset.action) : null;
      part.classList.toggle("offered", Boolean(part.onclick));
      part.classList.toggle("picked", taps.includes(part.dataset.action));
    }
    const marked = (draft.length || !ask.composed.form) && $("picture").querySelector(".offered");
    $("how").textContent = draft.length && whole() ? "Confirm it, or go back." : "Pick a marked place on the picture.";
    $("how").hidden = !marked;
    $("typing").hidden = draft.length > 0;
    if (marked && draft !== revealed) reveal();
  }

  // Scrolls the places on offer into view, since on a phone the question may cover the lowest.
  function reveal() {
    const pane = $("picture").parentNode;
    const { top, bottom } = pane.getBoundingClientRect();
    const places = [...pane.querySelectorAll(".offered")].map((part) => part.getBoundingClientRect());
    const covered = Math.max(...places.map((place) => place.bottom)) - bottom;
    const spare = Math.min(...places.map((place) => place.top)) - top;
    pane.scrollTop += Math.max(0, Math.min(covered, spare));
    revealed = draft;
  }

  function begin(question) {
    if (ask || question?.composed) $("picture").parentNode.scrollTop = 0; // Scroll back to the top of the board.
    ask = question?.composed ? question : null;
    $("composer").hidden = !ask;
    $("how").hidden = true;
    $("picture").classList.toggle("composing", Boolean(ask));
    if (!ask) return;
    const { form, words } = ask.composed;
    [options, draft, taps] = [ask.options.map(split), [], []];
    Object.assign($("words"), { value: "", hidden: !words, maxLength: words });
    $("typed").reset();
    $("form").hidden = !form;
    if (!form) return;
    counts = form.heaps.map(({ tokens }) => Object.fromEntries(tokens.map(({ word }) => [word, 0])));
    $("form").firstChild.textContent = form.title;
    $("form").open = !choices().length;
    $("heaps").replaceChildren(...form.heaps.map(({ label, tokens }, heap) =>
      make("div", { className: "heap" }, make("span", {}, label), ...tokens.map((token) => counter(heap, token)))));
    $("verbs").replaceChildren(...form.verbs.map(([label, verb]) => button(label, () => send(filled(verb)))));
  }

  $("typed").onsubmit = (event) => (event.preventDefault(), send($("typed").elements.move.value, true));
  return { begin, refresh };
})();
