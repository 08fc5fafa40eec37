// Helpers with which the report's pages load their data, and keep their state in the address.
"use strict";

const load = (src) => new Promise((onload, onerror) => document.head.append(make("script", { src, onload, onerror })));

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

const inAddress = () => new URLSearchParams(location.hash.slice(1));

function keepInAddress(values) {
  const state = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  history.replaceState(null, "", state ? `#${state}` : location.pathname);
}

const formValues = (form) => Object.fromEntries(new FormData(form));

function fillFromAddress(form) {
  for (const field of form.querySelectorAll("[name]")) {
    const value = inAddress().get(field.name) ?? "";
    field[field.type === "checkbox" ? "checked" : "value"] = value;
    if (field.selectedIndex === -1) field.selectedIndex = 0;
  }
}

// Adds `values` as options of a drop-down filter, and hides the filter if it offers no choice.
function offer(select, values) {
  const known = new Set(["", ...[...select.options].map((option) => option.value)]);
  for (const value of [...new Set(values)].sort()) if (!known.has(value)) select.add(new Option(value, value));
  select.parentElement.hidden = select.options.length < 2;
}

const momentHash = ({ step, seat }, id) => `#moment=${step}&seat=${seat}${id ? `&of=${encodeURIComponent(id)}` : ""}`;
const momentAddress = (folder, moment, id) => `${folder}${moment.page}.html${momentHash(moment, id)}`;
const labelledTag = (habit) => habit.model_labelled && make("span", { className: "tag" }, "model-labelled");

// Runs the list in listing.html, which shows `page` more items each time the user asks for more.
// `item` builds one item's element. `show` is called whenever the list needs to be drawn again.
function pagedList(page, item, show) {
  let shown = page;
  const showFirst = (count) => ((shown = count), show());
  const followLink = () => (fillFromAddress($("filters")), showFirst(Number(inAddress().get("shown")) || page));
  $("filters").oninput = () => showFirst(page);
  $("filters").onsubmit = (event) => event.preventDefault();
  $("more").onclick = () => showFirst(shown + page);
  addEventListener("hashchange", followLink);
  return {
    followLink,
    remember: () => keepInAddress({ ...formValues($("filters")), shown: shown > page ? shown : "" }),
    fill(found) {
      $("found").replaceChildren(...found.slice(0, shown).map(item));
      $("more").hidden = found.length <= shown;
    },
  };
}
