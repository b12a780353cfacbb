// In Jupyter, the kernel computes each frame. While it is busy, ipywidgets keeps only the newest request.

export default {
  render({ model, el }) {
    const view = createView(add(el, "div"), JSON.parse(model.get("plan")), (position) => {
      model.set("position", position);
      model.save_changes();
    });
    const move = () => view.move(model.get("position"));
    const show = () => {
      const { layers, error, position } = model.get("frame");
      if (error) view.fail(error, position);
      else view.show(layers, position);
    };
    model.on("change:position", move);
    model.on("change:frame", show);
    move();
    show();
    return () => view.destroy();
  },
};
