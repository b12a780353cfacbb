// Draw what a run gave: its printing, its plot, its error and its verdict.

import { add } from "./dom.js";

let explorers = null;

// A page with an explorer already has its drawing code.
function loadExplorers() {
  const address = (name) => new URL(`../${name}`, import.meta.url).href;
  explorers ??= new Promise((onload, onerror) => {
    if (document.querySelector("script[src*='/explorer.js']")) return onload();
    add(document.head, "link", { rel: "stylesheet", href: address("explorer.css") });
    add(document.head, "script", { src: address("explorer.js"), onload, onerror });
  });
  return explorers;
}

async function drawPlot(holder, { colours, panel, marks }) {
  await loadExplorers();
  const layout = { title: "Your plot", colours, sliders: [], panels: [panel], layers: [{ panel: 0 }] };
  holder.view = createView(holder, layout, () => {});
  holder.view.show([JSON.stringify(marks)], []);
}

export function clearResult(box) {
  box.querySelector(".course-plot")?.view?.destroy();
  box.replaceChildren();
}

export function showResult(box, { output, plot, error, verdict, passed, jupyter }, notebook) {
  clearResult(box);
  if (output) add(box, "pre", { className: "course-printed", textContent: output, tabIndex: 0 });
  if (plot) drawPlot(add(box, "div", { className: "course-plot" }), plot);
  if (verdict) {
    const line = add(box, "p", { className: `course-verdict ${passed ? "course-right" : ""}`, textContent: verdict });
    if (jupyter) line.append(" ", add(line, "a", { href: notebook, download: "", textContent: "Download the notebook." }));
  }
  if (error) add(box, "pre", { className: "course-error", textContent: error, tabIndex: 0 });
  if (!box.firstChild) add(box, "p", { className: "course-note", textContent: "It ran, and printed nothing." });
}
