// One panel. uPlot lays out the axes and maps values to pixels; the marks arrive ready to draw.

function decades({ low, high }) {
  const first = Math.ceil(Math.log10(low) - 1e-9);
  const count = Math.floor(Math.log10(high) + 1e-9) - first + 1;
  const step = Math.ceil(count / 7);
  return Array.from({ length: Math.ceil(count / step) }, (_, i) => 10 ** (first + i * step));
}

function tickText(value) {
  const tiny = value !== 0 && Math.abs(value) < 0.0009 && Math.abs(value) > 1e-12;
  if (Math.abs(value) >= 10000 && value % 1000 === 0) return `${value / 1000}k`;
  const text = tiny ? value.toExponential(0) : value.toLocaleString("en", { maximumFractionDigits: 3 });
  return text.replace(/^-0$/, "0").replaceAll("-", "−");
}

function drawMark(plot, mark, colour) {
  const { ctx, bbox } = plot;
  const unit = devicePixelRatio;
  const [x, xEnd] = mark.x.map((values) => values.map((v) => plot.valToPos(v, "x", true)));
  const [y] = mark.y.map((values) => values.map((v) => plot.valToPos(v, "y", true)));
  const trace = (xs, ys) => {
    ctx.beginPath();
    xs.forEach((_, i) => ctx.lineTo(xs[i], ys[i]));
  };
  ctx.strokeStyle = ctx.fillStyle = colour;
  ctx.lineWidth = unit * ({ thin: 1, line: 2.5 }[mark.kind] ?? 2);
  ctx.lineJoin = "round";
  ctx.globalAlpha = { points: 0.6, area: 0.25, bars: 0.85, thin: 0.8 }[mark.kind] ?? 1;
  ctx.setLineDash(mark.dashed ? [7 * unit, 5 * unit] : []);
  switch (mark.kind) {
    case "points":
      return x.forEach((_, i) => ctx.fillRect(x[i] - 1.5 * unit, y[i] - 1.5 * unit, 3 * unit, 3 * unit));
    case "markers":
      return x.forEach((_, i) => {
        ctx.beginPath();
        ctx.arc(x[i], y[i], 5.5 * unit, 0, 2 * Math.PI);
        ctx.fill();
      });
    case "bars": {
      const base = plot.scales.y.distr === 3 ? bbox.top + bbox.height : plot.valToPos(0, "y", true);
      return x.forEach((_, i) => ctx.fillRect(x[i], y[i], xEnd[i] - x[i], base - y[i]));
    }
    case "area":
      trace(x, y);
      return ctx.fill();
    case "level":
      trace([bbox.left, bbox.left + bbox.width], [y[0], y[0]]);
      return ctx.stroke();
    case "upright":
      trace([x[0], x[0]], [bbox.top, bbox.top + bbox.height]);
      return ctx.stroke();
    default:
      trace(x, y);
      return ctx.stroke();
  }
}

// `theme.ink` and `state.marks` are read at every redraw.
function createPlot(holder, panel, colours, theme, state) {
  // Text follows the explorer's own size, which is larger on a slide.
  const em = Math.max(parseFloat(getComputedStyle(holder).fontSize) / 15 || 1, 1);
  const scale = (axis) => ({
    time: false,
    auto: false,
    distr: axis.log ? 3 : 1,
    range: () => [axis.low, axis.high],
  });
  const axisOptions = (axis, size, space) => ({
    show: axis.label !== "",
    label: axis.label,
    size: size * em,
    space: space * em,
    gap: 2,
    labelSize: 20 * em,
    font: `${Math.round(13 * em)}px system-ui, sans-serif`,
    labelFont: `${Math.round(14 * em)}px system-ui, sans-serif`,
    stroke: () => theme.ink,
    grid: { stroke: "rgba(128, 128, 128, 0.18)", width: 1 },
    ticks: { stroke: "rgba(128, 128, 128, 0.5)", width: 1, size: 4 },
    values: (_, splits) => splits.map(tickText),
    ...(axis.log && { splits: () => decades(axis), filter: (_, splits) => splits }),
  });
  const drawMarks = (plot) => {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    for (const mark of state.marks) drawMark(plot, mark, colours[mark.role]);
    ctx.restore();
  };
  const options = {
    width: 300,
    height: 270,
    padding: [8, 18, 0, panel.y.label ? 0 : 10],
    cursor: { show: false },
    legend: { show: false },
    select: { show: false },
    scales: { x: scale(panel.x), y: scale(panel.y) },
    axes: [axisOptions(panel.x, 24, 42), axisOptions(panel.y, 46, 30)],
    series: [{}, { paths: () => null, points: { show: false } }],
    hooks: { draw: [drawMarks] },
  };
  const corners = [[panel.x.low, panel.x.high], [panel.y.low, panel.y.high]];
  const plot = new uPlot(options, corners, holder);
  plot.setScale("x", { min: panel.x.low, max: panel.x.high });
  return plot;
}
