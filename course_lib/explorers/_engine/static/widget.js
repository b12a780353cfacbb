// In Jupyter, the kernel computes each frame. While it is busy, ipywidgets keeps only the newest
// request. It also sends the frames next to the present one, so a steady drag never waits.

export default {
  render({ model, el }) {
    const layout = JSON.parse(model.get("plan"));
    const known = new Map();
    const key = (layer, position) => [layer, ...layout.layers[layer].uses.map((i) => position[i])].join();
    const showIfKnown = (position) => {
      const layers = layout.layers.map((_, layer) => known.get(key(layer, position)));
      if (layers.includes(undefined)) return false;
      view.show(layers, position);
      return true;
    };
    const remember = ({ layers, position }) =>
      layers.forEach((text, layer) => text && known.set(key(layer, position), text));

    let pending;
    const view = createView(add(el, "div"), layout, (position) => {
      const ask = () => {
        model.set("position", position);
        model.save_changes();
      };
      clearTimeout(pending);
      // Let a known frame reach the screen before the kernel competes for the processor.
      if (showIfKnown(position)) pending = setTimeout(ask, 12);
      else ask();
    });
    const receive = () => {
      const frame = model.get("frame");
      if (!frame.error) remember(frame);
      if (showIfKnown(view.position())) return;
      if (frame.error) view.fail(frame.error, frame.position);
      else view.show(frame.layers, frame.position);
    };
    model.on("change:position", () => view.move(model.get("position")));
    model.on("change:frame", receive);
    model.on("msg:custom", (frames) => frames.forEach(remember));
    view.move(model.get("position"));
    receive();
    return () => view.destroy();
  },
};
