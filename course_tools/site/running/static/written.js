// A written answer: a box of text, and pictures.

import { add, button, spoken } from "./dom.js";
import * as storage from "./storage.js";
import { resetButton, warnIfUnsaved } from "./work.js";

const LONGEST_SIDE = 1400; // pixels; a phone's photograph would fill the browser's storage

async function asJpeg(file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const [width, height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.drawImage(picture, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", 0.8).split(",")[1];
}

// `bundle` is as in a notebook: the content of a picture by its type.
export function showPicture(parent, bundle, alt) {
  const type = Object.keys(bundle ?? {}).find((each) => /^image\/(png|jpeg|gif|webp)$/.test(each));
  if (type) add(parent, "img", { alt, src: `data:${type};base64,${[bundle[type]].flat().join("")}` });
}

export function createText(root, key, label, start = "") {
  const field = add(root, "label", { className: "course-written", textContent: label });
  const text = add(field, "textarea", { rows: 8 });
  text.oninput = () => storage.set(key, text.value === start ? null : text.value);
  return storage.watch(() => {
    const stored = storage.get(key) ?? start;
    if (text.value !== stored) text.value = stored;
  });
}

export function createWritten(root, cell, addCode) {
  const [key, picturesKey] = [cell.key, `${cell.key}:pictures`];
  const pictures = () => storage.get(picturesKey) ?? {};
  root.classList.add("course-panel", "tex2jax_ignore", "mathjax_ignore");
  createText(root, key, `Your answer to question ${cell.question}`);
  const gallery = add(root, "div", { className: "course-pictures" });
  const bar = add(root, "div", { className: "course-bar" });
  const chooser = add(bar, "input", { type: "file", accept: "image/*", hidden: true });
  const attach = button(bar, "Attach a picture", () => chooser.click());
  button(bar, "Add a cell of code", addCode);
  resetButton(bar, [key, picturesKey]);
  const status = spoken(bar, "course-status");
  warnIfUnsaved(root, [key, picturesKey]);

  chooser.onchange = async () => {
    const [file] = chooser.files;
    if (!file) return;
    try {
      const bundle = { "image/jpeg": await asJpeg(file) };
      storage.set(picturesKey, { ...pictures(), [`picture-${Date.now()}.jpg`]: bundle });
      status.textContent = `Attached ${file.name}.`;
    } catch {
      status.textContent = `This browser cannot read ${file.name} as a picture. Try a PNG or a JPEG.`;
    }
    chooser.value = "";
  };

  function remove(name) {
    const { [name]: removed, ...rest } = pictures();
    storage.set(picturesKey, Object.keys(rest).length ? rest : null);
    attach.focus();
  }

  let drawn = "";
  storage.watch(() => {
    const now = JSON.stringify(pictures());
    if (now === drawn) return;
    drawn = now;
    gallery.replaceChildren();
    Object.entries(pictures()).forEach(([name, bundle], i) => {
      const figure = add(gallery, "div");
      showPicture(figure, bundle, `Your picture ${i + 1}`);
      button(figure, `Remove picture ${i + 1}`, () => remove(name));
    });
  });
}
