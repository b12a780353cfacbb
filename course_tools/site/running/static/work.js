// The controls that every piece of stored work has. Each returns a way to let go of the storage.

import { add, button } from "./dom.js";
import * as storage from "./storage.js";

// A slip of the finger must lose nothing, so the button then offers to undo.
export function resetButton(bar, keys, onReset = () => {}) {
  let before = null;
  const isChanged = () => keys.some((key) => storage.get(key) !== null);
  const reset = button(bar, "Reset", () => {
    const values = isChanged() ? keys.map(() => null) : before;
    before = isChanged() ? keys.map(storage.get) : null;
    keys.forEach((key, i) => storage.set(key, values[i]));
    onReset();
  });
  return storage.watch(() => {
    reset.textContent = isChanged() ? "Reset" : "Undo the reset";
    reset.hidden = !isChanged() && !before;
  });
}

export function warnIfUnsaved(parent, keys) {
  const warning = add(parent, "p", { className: "course-unsaved" });
  warning.setAttribute("role", "alert");
  return storage.watch(() => {
    const text = keys.some(storage.isUnsaved) ? storage.whyUnsaved() : "";
    if (warning.textContent !== text) warning.textContent = text;
  });
}
