// One box for all that a person says: the speech that the rules ask for, or talk out of turn.
"use strict";

const chat = (() => {
  const { words, to } = $("speech").elements;
  const DRAFT = location.pathname;
  const RECENT = 6; // Speeches among so many lines are repeated by the box, where the log is out of sight.
  let sending = false;
  const isAsked = () => Boolean(sight.ask) && !sight.ask.options;

  async function send(event) {
    event.preventDefault();
    const text = words.value;
    if (sending || !text.trim()) return; // Silence has a button, so that a double Enter costs no turn.
    sending = true;
    const sent = await (isAsked() ? act(text) : tell("say", { words: text, to: to.value || null }));
    sending = false;
    if (!sent) return;
    words.value = words.value.startsWith(text) ? words.value.slice(text.length) : words.value;
    sessionStorage.setItem(DRAFT, words.value);
  }

  function refresh() {
    const listeners = isAsked() ? [] : sight.talk?.whispers ?? [];
    // The chosen listener stays on offer even when out of the game, lest a whisper be said aloud.
    const names = [...new Set([...listeners, to.value])].filter(Boolean);
    if (String(names) !== String([...to.options].slice(1).map((option) => option.value)) || !to.length) {
      const kept = to.value;
      to.replaceChildren(new Option("To all", ""), ...names.map((name) => new Option(`Whisper to ${name}`, name)));
      to.value = kept;
    }
    to.hidden = isAsked() || !names.length;
    const whispering = !to.hidden && to.value;
    $("speech").hidden = !(isAsked() || sight.talk);
    $("speech").classList.toggle("whispering", Boolean(whispering));
    $("speech").classList.toggle("asked", isAsked());
    $("send").classList.toggle("primary", isAsked());
    $("send").textContent = isAsked() ? "Say it" : "Say";
    $("silent").hidden = !isAsked();
    $("silent").disabled = !calm;
    words.placeholder = isAsked() ? "What do you say?" : whispering ? `Only ${to.value} hears` : "Talk any time";
  }

  function addLines() {
    const log = $("log");
    if (sight.lines.length < log.children.length) log.replaceChildren(); // A crash took the last line.
    const following = isAtEnd();
    const fresh = sight.lines.slice(log.children.length);
    const own = (line) => line.speaker === $("you").dataset.name;
    log.append(...fresh.map((line) => logLine(line, [], own(line))));
    if (!fresh.length) return;
    const latest = sight.lines.slice(-RECENT).filter((line) => line.speaker && !own(line));
    $("heard").replaceChildren(...latest.slice(-2).map((line) => logLine(line)));
    if (following || fresh.some(own)) log.scrollTop = log.scrollHeight;
    else $("newer").hidden = false;
  }

  const isAtEnd = () => $("log").scrollHeight - $("log").scrollTop - $("log").clientHeight < 24;
  $("log").onscroll = () => isAtEnd() && ($("newer").hidden = true);
  $("newer").onclick = () => ($("log").scrollTop = $("log").scrollHeight);
  $("speech").onsubmit = send;
  $("silent").onclick = () => act("");
  to.onchange = refresh;
  words.onkeydown = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing ? send(event) : true;
  words.oninput = () => sessionStorage.setItem(DRAFT, words.value);
  words.value = sessionStorage.getItem(DRAFT) ?? "";
  return { refresh, addLines, words };
})();
