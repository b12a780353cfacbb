// The reader's work. Each answer has an entry of its own, and every tab hears of each change, so
// one tab never writes a stale copy over another's work.

const PREFIX = "conditional-mean-course:";
const unsaved = new Map(); // what the browser refused to keep
const watchers = new Set();

export function get(key) {
  if (unsaved.has(key)) return unsaved.get(key);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

// `null` removes the entry.
export function set(key, value) {
  unsaved.set(key, value);
  for (const [waiting, content] of unsaved) {
    try {
      if (content === null) localStorage.removeItem(PREFIX + waiting);
      else localStorage.setItem(PREFIX + waiting, JSON.stringify(content));
      unsaved.delete(waiting);
    } catch {
      if (content === null && isRefused()) unsaved.delete(waiting);
    }
  }
  announce();
}

export const isUnsaved = (key) => unsaved.has(key);
export const hasUnsaved = () => unsaved.size > 0;

export function isRefused() {
  try {
    return !localStorage;
  } catch {
    return true;
  }
}

export const whyUnsaved = () =>
  `Not saved: this browser's storage is ${isRefused() ? "turned off" : "full"}. ` +
  "Copy or download your work before you leave the page.";

// The watcher is called now, and after any change in any tab.
export function watch(watcher) {
  watchers.add(watcher);
  watcher();
  return () => watchers.delete(watcher);
}

// A pass stands while the checks, and all the code that went into it, are as they were.
export function hasPassed({ key, edition }) {
  const pass = get(`${key}:passed`);
  return pass?.edition === edition && pass.code.every(([used, code]) => get(used) === code);
}

function announce() {
  [...watchers].forEach((watcher) => watcher());
}

// A tab that was frozen has missed the news.
for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, announce);
addEventListener("beforeunload", (event) => {
  if ([...unsaved.keys()].some((key) => !key.endsWith(":passed"))) event.preventDefault();
});
