// The cells that a student has added to an assignment, here or in Jupyter.

import { createCode } from "./code.js";
import { add, button } from "./dom.js";
import * as storage from "./storage.js";
import { warnIfUnsaved } from "./work.js";
import { createText, showPicture } from "./written.js";

export const addedKey = (page) => `${page.name}:added`;
export const addedTo = (page) => storage.get(addedKey(page)) ?? [];

export function newCell(page, cell) {
  return { ...cell, role: "added", key: `${page.name}/added-${Math.random().toString(36).slice(2)}` };
}

export function addCode(page, after) {
  const stored = { cell_type: "code", metadata: {}, outputs: [], execution_count: null };
  const cell = newCell(page, { after: after.key, source: "", stored });
  storage.set(addedKey(page), [...addedTo(page), cell]);
  document.querySelector(`[data-key="${cell.key}"] button`).click();
}

// The page's cells with the added ones among them. If a new edition lacks the cell that one came
// after, it goes before the hand-in.
export function withAdded(page) {
  const known = new Set(page.cells.map(({ key }) => key));
  const last = page.cells.findLast(({ role }) => role !== "hand-in");
  const added = page.frame ? addedTo(page) : [];
  const follows = (cell, { after }) => (known.has(after) ? after === cell.key : cell === last);
  return page.cells.flatMap((cell) => [cell, ...added.filter((each) => follows(cell, each))]);
}

function draw(page, cell) {
  const root = Object.assign(document.createElement("div"), { className: "cell course-added" });
  root.classList.add("tex2jax_ignore", "mathjax_ignore");
  let letGo;
  if (cell.stored.cell_type === "code") {
    add(root, "p", { className: "course-note", textContent: "A cell of your own" });
    add(add(root, "div", { className: "cell_input" }), "pre", { textContent: cell.source });
    letGo = createCode(root, cell, "A cell of your own", page);
  } else {
    const both = [createText(root, cell.key, "Text of your own", cell.source), warnIfUnsaved(root, [cell.key])];
    letGo = () => both.forEach((each) => each());
    add(root, "div", { className: "course-bar" });
  }
  const outputs = [cell.stored.outputs ?? []].flat().map((output) => output?.data);
  for (const bundle of [...Object.values(cell.stored.attachments ?? {}), ...outputs]) {
    showPicture(root, bundle, "A picture from your notebook");
  }
  button(root.querySelector(".course-bar"), "Delete", () => {
    if ((storage.get(cell.key) ?? cell.source).trim() && !confirm("Delete this cell for good?")) return;
    storage.set(addedKey(page), addedTo(page).filter(({ key }) => key !== cell.key));
    storage.set(cell.key, null);
  });
  return { root, letGo };
}

export function showAdded(page, place) {
  const drawn = new Map();
  storage.watch(() => {
    const cells = withAdded(page);
    for (const [key, { root, letGo }] of drawn) {
      if (cells.some((cell) => cell.key === key)) continue;
      letGo();
      root.remove();
      drawn.delete(key);
    }
    // Prose has no place of its own, so what follows it goes just above the next cell that has.
    let [previous, pending] = [null, []];
    for (const cell of cells) {
      if (cell.role !== "added") {
        previous = place(cell)?.closest("details") ?? place(cell);
        previous?.before(...pending.splice(0));
        continue;
      }
      if (!drawn.has(cell.key)) {
        drawn.set(cell.key, draw(page, cell));
        if (previous) previous.after(drawn.get(cell.key).root);
        else pending.push(drawn.get(cell.key).root);
      }
      previous &&= drawn.get(cell.key).root;
    }
    document.querySelector(".course-desk").before(...pending);
  });
}
