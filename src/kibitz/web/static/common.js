// Helpers that every page uses. They add text to a page only as text nodes, never as HTML.
"use strict";

const $ = (id) => document.getElementById(id);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

const OFFLINE = "The server cannot be reached. Try again in a moment.";
const CLOSED = "This table has been closed.";

async function post(address, body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => null);
  if (!response) throw new Error(OFFLINE);
  if (response.status === 404) throw new Error(CLOSED);
  // The body of a 5xx response may be a proxy's whole error page, so it is not shown.
  if (!response.ok) throw new Error(response.status < 500 ? await response.text() : OFFLINE);
  return response.json();
}

function logLine(line, tags = [], own = false) {
  const marks = tags.filter(Boolean).map((tag) => make("span", { className: `tag ${tag.kind ?? ""}` }, tag.text));
  if (!line.speaker) return make("li", { className: "event" }, ...marks, line.text);
  const className = `speech${line.whisper ? " whisper" : ""}${own ? " own" : ""}`;
  const speaker = make("b", {}, line.speaker, line.whisper && (line.listener ? ` whispers to ${line.listener}` : " (privately)"));
  return make("li", { className }, speaker, ...marks, make("p", { dir: "auto" }, line.words));
}

// Saves the colour theme, if one is given, and returns the saved theme.
function remembered(theme) {
  try {
    if (theme) localStorage.setItem("theme", theme);
    return localStorage.getItem("theme");
  } catch {
    return theme; // A browser may forbid localStorage to a page that was opened from disk.
  }
}

if (remembered()) document.documentElement.dataset.theme = remembered();
addEventListener("DOMContentLoaded", () => {
  // Pages keep their state after the "#" in the address. Following the "skip" link would replace
  // that state, so the link only moves the focus.
  document.querySelector(".skip").onclick = (event) => (event.preventDefault(), $("main").focus());
  $("theme").onclick = () => {
    const root = document.documentElement.dataset;
    const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.theme = remembered(dark ? "light" : "dark");
  };
});
