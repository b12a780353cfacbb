// One cell of code: its editor, its buttons and its result.

import { add, button, spoken } from "./dom.js";
import { runningTotal } from "./progress.js";
import * as python from "./python.js";
import { clearResult, showResult } from "./result.js";
import * as storage from "./storage.js";
import { resetButton, warnIfUnsaved } from "./work.js";

const HELP = "Shift+Enter runs. Tab indents. To leave, press Escape and then Tab.";
let count = 0;

// `page.current()` gives all the page's cells, with the reader's edits. Returns a way to let go.
export function createCode(root, cell, label, page) {
  const shown = root.querySelector(".cell_input");
  const panel = add(root, "div", { className: "course-panel tex2jax_ignore mathjax_ignore" });
  shown.after(panel);
  panel.dataset.key = cell.key;
  panel.setAttribute("role", "group");
  panel.setAttribute("aria-label", label);
  const holder = add(panel, "div", { className: "course-editor" });
  const help = add(panel, "p", { className: "course-help", id: `course-help-${count++}`, textContent: HELP });
  const bar = add(panel, "div", { className: "course-bar" });
  const code = () => storage.get(cell.key) ?? cell.source;
  const isEditable = !["given", "exhibit"].includes(cell.role);
  const passed = () => (cell.question ? `Public checks pass · ${runningTotal(page.cells)} so far` : "Solved");
  let [editor, opening, isBusy] = [null, null, false];

  function openEditor() {
    opening ??= import("./editor.js").then(({ createEditor }) => {
      const onChange = (text) => storage.set(cell.key, text === cell.source ? null : text);
      editor = createEditor(holder, { code: code(), label, helpId: help.id, onChange, onRun: () => ask("run") });
      shown.hidden = edit.hidden = true;
    }, () => {
      shown.querySelector("pre").textContent = code();
      status.textContent = "The editor could not load. Check the connection, and reload the page.";
    });
    return opening;
  }

  async function startEditing(point) {
    await openEditor();
    editor?.focus(point);
  }

  async function ask(action) {
    if (isBusy) return;
    isBusy = true;
    const cells = page.current();
    clearResult(result);
    stop.hidden = false;
    try {
      const answer = await python.ask({ action, key: cell.key, cells }, (text) => (status.textContent = text));
      status.textContent = "";
      showResult(result, answer, page.notebook);
      root.classList.add("course-was-run");
      if (action === "check") {
        const used = cells.filter(({ key }) => answer.used.includes(key) && (key === cell.key || page.frame));
        const pass = { edition: cell.edition, code: used.map(({ key, edited }) => [key, edited]) };
        storage.set(`${cell.key}:passed`, answer.passed ? pass : null);
      }
    } catch (error) {
      status.textContent = error.message;
    }
    if (document.activeElement === stop) run.focus();
    stop.hidden = true;
    isBusy = false;
  }

  const edit = button(bar, "Edit", () => startEditing());
  const run = button(bar, "Run", () => ask("run"));
  if (cell.check) button(bar, "Check", () => ask("check")).className = "course-main";
  const stop = button(bar, "Stop", python.stop);
  const unwatch = [
    resetButton(bar, [cell.key], () => {
      clearResult(result);
      root.classList.remove("course-was-run");
    }),
  ];
  const done = add(bar, "span", { className: "course-done" });
  const status = spoken(bar, "course-status");
  unwatch.push(warnIfUnsaved(panel, [cell.key]));
  const result = spoken(panel, "course-result");
  stop.hidden = true;
  edit.hidden = !isEditable;
  // A reader who is typing will soon want Python. One who only reads never loads it.
  holder.addEventListener("focusin", python.warmUp, { once: true });
  if (isEditable && cell.role !== "code") {
    shown.classList.add("course-inviting");
    shown.onclick = ({ target, clientX: x, clientY: y }) => {
      if (!target.closest("button") && getSelection().isCollapsed) startEditing({ x, y });
    };
  }
  unwatch.push(storage.watch(() => {
    if (editor) editor.show(code());
    else if (storage.get(cell.key) !== null) openEditor();
    done.textContent = cell.check && storage.hasPassed(cell) ? `✓ ${passed()}` : "";
  }));
  return () => unwatch.forEach((letGo) => letGo());
}
