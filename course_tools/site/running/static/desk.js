// An assignment's running total, and the buttons that give and take its notebook.

import { addedKey, addedTo, newCell } from "./added.js";
import { add, button, spoken } from "./dom.js";
import { points, runningTotal } from "./progress.js";
import * as python from "./python.js";
import * as storage from "./storage.js";

const MOST_BYTES = 20e6;
const REPLACE = "Replace your work on this page with the file's? To keep both, cancel and download yours first.";

function total(page) {
  const written = points(page.cells.filter((cell) => cell.role === "written"));
  const rest = written ? ` Another ${written} are for what you write.` : "";
  return `The public checks pass for ${runningTotal(page.cells)}, and hidden checks remain.${rest}`;
}

async function download(page, say) {
  const { notebook } = await python.ask({ action: "write", cells: page.current(), frame: page.frame }, say);
  const href = URL.createObjectURL(new Blob([notebook], { type: "application/x-ipynb+json" }));
  const name = `${page.name.split("/").pop()}.ipynb`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
  say(`Your work is in ${name}, among your downloads.`);
}

async function load(page, file, say) {
  if (file.size > MOST_BYTES) return say(`${file.name} is over ${MOST_BYTES / 1e6} MB, so it was not loaded.`);
  const work = await python.ask({ action: "read", cells: page.cells, notebook: await file.text() }, say);
  if (work.error) return say(`${file.name} was not loaded: ${work.error}.`);
  const entries = page.cells.flatMap(({ key }) => [
    [key, work.answers[key] ?? null],
    [`${key}:pictures`, work.pictures[key] ?? null],
  ]);
  const old = addedTo(page);
  const isLost = ([key, value]) => ![JSON.stringify(value), "null"].includes(JSON.stringify(storage.get(key)));
  if ((old.length || entries.some(isLost)) && !confirm(REPLACE)) return say("Nothing was changed.");
  const added = work.added.map((cell) => newCell(page, cell));
  // The answers go first, so that they are kept even if the rest does not fit.
  entries.push(...old.map(({ key }) => [key, null]), [addedKey(page), added.length ? added : null]);
  entries.forEach(([key, value]) => storage.set(key, value));
  const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
  const answers = counted(Object.keys(work.answers).length, "answer");
  say(`Loaded ${answers} and ${counted(added.length, "other cell")}. Check each answer to count it.`);
}

export function createDesk(root, page) {
  root.classList.add("course-panel", "tex2jax_ignore", "mathjax_ignore");
  const sum = add(root, "p", { className: "course-total" });
  const bar = add(root, "div", { className: "course-bar" });
  const chooser = add(bar, "input", { type: "file", hidden: true });
  const say = (text) => (status.textContent = text);
  const sayWhy = (error) => say(error.message);
  button(bar, "Download my work", () => download(page, say).catch(sayWhy)).className = "course-main";
  button(bar, "Load a saved notebook", () => chooser.click());
  const status = spoken(bar, "course-status");
  const warning = add(root, "p", { className: "course-unsaved" });
  chooser.onchange = async () => {
    if (chooser.files.length) await load(page, chooser.files[0], say).catch(sayWhy);
    chooser.value = "";
  };
  storage.watch(() => {
    sum.textContent = total(page);
    warning.textContent = storage.hasUnsaved() ? storage.whyUnsaved() : "";
  });
}
