// What has been done: in an assignment, and on the contents page in each chapter.

import { add } from "./dom.js";
import * as storage from "./storage.js";

export const points = (cells) => cells.reduce((sum, cell) => sum + cell.points, 0);

export function runningTotal(cells) {
  const checked = cells.filter((cell) => cell.edition);
  return `${points(checked.filter(storage.hasPassed))} of ${points(checked)} points`;
}

export async function showProgress() {
  const checked = await (await fetch(new URL("checked.json", import.meta.url), { cache: "no-cache" })).json();
  for (const link of document.querySelectorAll("article td a.internal")) {
    const name = link.pathname.split("/").pop().replace(".html", "");
    const [problems, questions] = ["book", "exercises"].map((folder) => checked[`${folder}/${name}`] ?? []);
    const line = add(link.closest("td"), "div", { className: "course-progress" });
    storage.watch(() => {
      const [solved, answered] = [problems, questions].map((cells) => cells.filter(storage.hasPassed));
      const parts = [
        solved.length && `${solved.length} of ${problems.length} problems`,
        answered.length && `assignment: ${runningTotal(questions)}`,
      ].filter(Boolean);
      line.textContent = parts.length ? `✓ ${parts.join(" · ")}` : "";
    });
  }
}
