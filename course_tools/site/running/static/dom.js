// Text always goes in as text.

export function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

export function button(parent, text, onclick, about = "") {
  const element = add(parent, "button", { type: "button", textContent: text, onclick });
  if (about) element.setAttribute("aria-description", about);
  return element;
}

// A screen reader speaks whatever is put in here.
export function spoken(parent, className) {
  const element = add(parent, "div", { className });
  element.setAttribute("role", "status");
  return element;
}
