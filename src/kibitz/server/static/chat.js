// One box for all that a person says: the speech that the rules ask for, or talk out of turn.
"use strict";

const chat = (() => {
  const { words, to } = $("speech").elements;
  const DRAFT = `draft ${location.pathname}`;
  const RECENT = 10; // A short log keeps the latest speech in view, if it is among this many last lines.
  const LONG = 600; // An event of more characters than this is folded.
  let sending = false;
  let shown = []; // The log's lines, as JSON.
  let following = true; // Whether the log scrolls to each new line. It does not while the person reads earlier ones.
  let top = 0; // Where the log was last scrolled to.
  const isOwn = (line) => line.speaker === $("you").dataset.name;
  const isAsked = () => Boolean(sight.ask) && !sight.ask.options;
  const listenerOption = (name) => new Option(name ? `Whisper to ${name}` : "To all", name);
  // Save the draft together with its listener, or a reload would turn a whisper into a public remark.
  const keepDraft = () => sessionStorage.setItem(DRAFT, JSON.stringify({ words: words.value, to: to.value }));

  async function send(event) {
    event.preventDefault();
    const text = words.value;
    if (sending || !text.trim()) return; // Staying silent has its own button, so a stray Enter does not use up a turn.
    sending = true;
    const sent = await (isAsked() && !to.value ? act(text) : tell("say", { words: text, to: to.value || null }));
    sending = false;
    if (!sent) return;
    words.value = words.value.startsWith(text) ? words.value.slice(text.length) : words.value;
    keepDraft();
  }

  function refresh() {
    const listeners = sight.talk?.whispers ?? [];
    // Never change the chosen listener for the person. It stays selected during a turn to speak, and
    // even after that listener has left the game, so that a whisper is never said aloud.
    const names = [...new Set([...listeners, to.value])].filter(Boolean);
    if (String(names) !== String([...to.options].slice(1).map((option) => option.value))) {
      const kept = to.value;
      to.replaceChildren(...["", ...names].map(listenerOption));
      to.value = kept;
    }
    $("speech").hidden = !(isAsked() || sight.talk);
    to.hidden = $("speech").hidden || !names.length;
    const whispering = to.value;
    const speaking = isAsked() && !whispering;
    $("speech").classList.toggle("whispering", Boolean(whispering));
    $("speech").classList.toggle("asked", speaking);
    $("send").classList.toggle("primary", speaking);
    $("send").textContent = speaking ? "Say it" : whispering ? "Whisper" : "Say";
    $("silent").hidden = !isAsked();
    $("silent").disabled = !calm;
    words.placeholder = speaking ? "Your turn to speak" : whispering ? `Only ${to.value} hears` : "Talk any time";
  }

  function item(line) {
    const made = logLine(line, [], isOwn(line));
    made.classList.toggle("notice", Boolean(line.notice));
    // Fold a long event, such as a whole board in words, which the picture shows better.
    if (line.text?.length > LONG) made.replaceChildren(make("details", {}, make("summary", {}, `${line.text.slice(0, 30)}…`), line.text));
    return made;
  }

  function addLines() {
    const log = $("log");
    const lines = sight.lines.map((line) => JSON.stringify(line));
    // Remove lines that the server no longer has: a crash may lose the last one, and a restart loses the notices.
    const parting = shown.findIndex((line, at) => line !== lines[at]);
    while (parting >= 0 && log.children.length > parting) log.lastChild.remove();
    shown = lines;
    const fresh = sight.lines.slice(log.children.length);
    log.append(...fresh.map(item));
    log.querySelector(".newest")?.classList.remove("newest");
    [...log.children].slice(-RECENT).findLast((line) => line.matches(".speech"))?.classList.add("newest");
    if (following || fresh.some(isOwn)) toEnd();
    else if (fresh.length) $("newer").hidden = false;
  }

  function toEnd() {
    $("log").scrollTop = $("log").scrollHeight;
    scrolled();
  }

  // Stop following new lines only if the person scrolled up. The log also moves when the question's height changes.
  function scrolled() {
    const { scrollHeight, scrollTop, clientHeight } = $("log");
    if (scrollHeight - scrollTop - clientHeight < 24) following = $("newer").hidden = true;
    else if (scrollTop < top) following = false;
    top = scrollTop;
    $("log").style.overflowAnchor = following ? "none" : ""; // Scroll anchoring would look like the person scrolling up.
  }

  function read(all) {
    $("table").classList.toggle("reading", all);
    $("read").textContent = all ? "Show the table" : "Read all";
  }

  new ResizeObserver(() => (scrolled(), following && toEnd())).observe($("log"));
  $("log").onscroll = scrolled;
  $("log").onclick = () => read(true);
  $("read").onclick = () => read(!$("table").matches(".reading"));
  $("newer").onclick = toEnd;
  $("speech").onsubmit = send;
  $("silent").onclick = () => act("");
  to.onchange = () => (keepDraft(), refresh());
  words.onkeydown = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing ? send(event) : true;
  words.oninput = keepDraft;
  const draft = JSON.parse(sessionStorage.getItem(DRAFT)) ?? { words: "", to: "" };
  to.replaceChildren(...[...new Set(["", draft.to])].map(listenerOption));
  [words.value, to.value] = [draft.words, draft.to];
  return { refresh, addLines, scrolled, words };
})();
