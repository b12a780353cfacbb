// Give each cell that can run its buttons. Python and the editor load only when they are used.

import { addCode, showAdded, withAdded } from "./added.js";
import { createCode } from "./code.js";
import { createDesk } from "./desk.js";
import { showProgress } from "./progress.js";
import * as storage from "./storage.js";
import { createWritten } from "./written.js";

function labelOf(cell, root, number) {
  if (cell.question) return `${cell.role === "answer" ? "Your code" : "Given code"} for question ${cell.question}`;
  let above = cell.role === "attempt" ? root : null;
  while (above && !above.id.startsWith("problem-")) above = above.previousElementSibling;
  return above ? `Your code for ${above.querySelector("strong").textContent}` : `Cell ${number}`;
}

export function start(page, place) {
  page.current = () => withAdded(page).map((cell) => ({
    ...cell,
    edited: storage.get(cell.key),
    pictures: storage.get(`${cell.key}:pictures`) ?? {},
  }));
  // An answer that needs Jupyter can still be written here, and goes into the download.
  const live = page.cells.filter((cell) => (cell.runs || cell.role === "answer") && place(cell)?.querySelector(".cell_input"));
  live.forEach((cell, i) => createCode(place(cell), cell, labelOf(cell, place(cell), i + 1), page));
  for (const cell of page.cells.filter(({ role }) => role === "written")) {
    createWritten(place(cell), cell, () => addCode(page, cell));
  }
  const desk = document.querySelector(".course-desk");
  if (desk) {
    createDesk(desk, page);
    showAdded(page, place);
  }
  if (page.isContents) showProgress();
}
