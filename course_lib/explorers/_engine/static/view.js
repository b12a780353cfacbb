// The one view of every explorer: panels, readouts and sliders. It computes nothing.

let sliderCount = 0;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function createPanel(parent, panel, colours, theme) {
  const box = add(parent, "div", { className: "ce-panel" });
  add(box, "div", { className: "ce-panel-title", textContent: panel.title });
  const holder = add(box, "div", { className: "ce-plot" });
  holder.setAttribute("role", "img");
  holder.setAttribute("aria-label", `${panel.title}: ${panel.y.label || "height"} against ${panel.x.label}`);
  const legend = add(box, "div", { className: "ce-legend" });
  const state = { marks: [], keys: "" };
  const plot = createPlot(holder, panel, colours, theme, state);
  return {
    plot,
    resize() {
      const width = holder.clientWidth;
      if (width && (width !== plot.width || holder.clientHeight !== plot.height)) plot.setSize({ width, height: holder.clientHeight });
    },
    show(marks) {
      state.marks = marks;
      plot.redraw(false);
      const named = new Map(marks.filter((mark) => mark.label).map((mark) => [mark.label, mark]));
      const keys = [...named.values()].map((mark) => mark.label + mark.role).join();
      if (keys === state.keys) return;
      state.keys = keys;
      legend.replaceChildren();
      for (const [label, mark] of named) {
        const entry = add(legend, "span");
        const shape = mark.dashed ? "dashed" : mark.kind;
        add(entry, "i", { className: `ce-key-${shape}` }).style.color = colours[mark.role];
        entry.append(label);
      }
    },
  };
}

function createSlider(parent, slider, onInput) {
  const id = `ce-slider-${sliderCount++}-${Math.random().toString(36).slice(2)}`;
  add(parent, "label", { htmlFor: id, textContent: slider.label });
  const input = add(parent, "input", { id, type: "range", min: 0, max: slider.ticks.length - 1 });
  const shown = add(parent, "span", { className: "ce-value" });
  shown.style.minWidth = `${Math.max(...slider.ticks.map((tick) => tick.length)) * 0.9}ch`;
  const set = (index) => {
    input.value = index;
    shown.textContent = slider.ticks[index];
    input.setAttribute("aria-valuetext", slider.ticks[index]);
  };
  set(slider.start);
  input.addEventListener("keydown", (event) => {
    // JupyterLab would take these keys to move between cells.
    if (/^(Arrow|Page|Home|End)/.test(event.key)) event.stopPropagation();
  });
  input.addEventListener("input", () => {
    set(input.valueAsNumber);
    onInput();
  });
  return { set, index: () => input.valueAsNumber };
}

// `request(position)` is called when a slider moves. The host answers by calling `show`.
function createView(root, layout, request) {
  root.replaceChildren();
  root.classList.add("course-explorer", "tex2jax_ignore", "mathjax_ignore");
  root.setAttribute("role", "group");
  root.setAttribute("aria-label", `Explorer: ${layout.title}`);
  add(root, "div", { className: "ce-title", textContent: layout.title });
  const grid = add(root, "div", { className: "ce-panels" });
  grid.classList.toggle("ce-many", layout.panels.length > 4);
  const desk = add(root, "div", { className: "ce-desk" });
  const readout = add(desk, "div", { className: "ce-readout" });
  readout.setAttribute("aria-live", "polite");
  const controls = add(desk, "div", { className: "ce-controls" });

  const theme = { ink: getComputedStyle(root).color || "gray" };
  const panels = layout.panels.map((panel) => createPanel(grid, panel, layout.colours, theme));
  const position = () => sliders.map((slider) => slider.index());
  const sliders = layout.sliders.map((s) => createSlider(controls, s, () => request(position())));

  const refresh = () => {
    theme.ink = getComputedStyle(root).color || theme.ink;
    for (const panel of panels) {
      panel.resize();
      panel.plot.redraw(false, true);
    }
  };
  const sizes = new ResizeObserver(() => requestAnimationFrame(refresh));
  root.querySelectorAll(".ce-plot").forEach((holder) => sizes.observe(holder));
  const themes = new MutationObserver(refresh);
  themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-name", "class"] });

  // A slider must not move under the finger, so nothing above the sliders ever shrinks.
  const ratchet = new ResizeObserver((entries) => requestAnimationFrame(() => {
    for (const { target, contentRect } of entries) {
      const sameWidth = target.dataset.width === String(contentRect.width);
      target.style.minHeight = sameWidth ? `${contentRect.height}px` : "";
      target.dataset.width = contentRect.width;
    }
  }));
  const watch = () => [grid, readout].forEach((part) => ratchet.observe(part));
  controls.addEventListener("focusin", watch, { once: true });

  const say = (lines) => {
    readout.replaceChildren();
    for (const [headline, detail] of lines) {
      const line = add(readout, "div");
      add(line, "strong", { textContent: headline });
      line.append(` ${detail}`);
    }
  };
  let drawn = [];
  const of = (panel, layers) => layers.filter((_, i) => layout.layers[i].panel === panel);

  return {
    // `layers` holds one JSON text for each layer. Only panels that changed are drawn again.
    show(layers, at) {
      panels.forEach((panel, index) => {
        const [now, before] = [of(index, layers), of(index, drawn)];
        if (now.some((text, i) => text !== before[i])) panel.show(now.flatMap((t) => JSON.parse(t)));
      });
      if (layers.every((text, i) => text === drawn[i]) && root.dataset.position === at.join()) return;
      say(of(null, layers).map((text) => JSON.parse(text)));
      drawn = layers;
      root.dataset.position = at;
    },
    fail(message, at) {
      panels.forEach((panel) => panel.show([]));
      say([["Nothing to draw here.", message]]);
      drawn = [];
      root.dataset.position = at;
    },
    position,
    move: (at) => sliders.forEach((slider, i) => slider.set(at[i])),
    destroy() {
      [sizes, themes, ratchet].forEach((observer) => observer.disconnect());
      panels.forEach((panel) => panel.plot.destroy());
    },
  };
}
