// Keeps a served report up to date while its run plays.
"use strict";

(async () => {
  const sectionsOf = (main) => [...main.querySelectorAll("details")];
  for (;;) {
    await pause(5);
    const response = document.hidden ? null : await fetch("index.html").catch(() => null);
    if (!response?.ok) continue;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (fresh.textContent === $("main").textContent) continue;
    const open = sectionsOf($("main")).map((section) => section.open);
    sectionsOf(fresh).forEach((section, at) => (section.open = open[at]));
    for (const image of fresh.querySelectorAll("img")) image.src = `${image.getAttribute("src")}?${Date.now()}`;
    $("main").replaceWith(fresh);
  }
})();
