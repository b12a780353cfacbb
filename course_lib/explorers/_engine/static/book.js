// In the book, every frame is already in the page.

async function startExplorer(root) {
  const bytes = Uint8Array.from(atob(root.dataset.frames), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { layout, frames } = await new Response(text).json();
  const show = (position) => {
    const row = (uses) => uses.reduce((sum, i) => sum * layout.sliders[i].ticks.length + position[i], 0);
    view.show(layout.layers.map((layer, index) => frames[index][row(layer.uses)]), position);
  };
  const view = createView(root, layout, show);
  show(layout.sliders.map((slider) => slider.start));
}

const explorersReady = Promise.all(
  [...document.querySelectorAll(".course-explorer[data-frames]")].map(startExplorer),
);
