// Whatever scrolls sideways must be reachable by keyboard.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const parts = document.querySelectorAll("article :is(pre, table, .math, .highlight, .output, .sig)");
  const watcher = new ResizeObserver((entries) => {
    for (const { target } of entries) if (target.scrollWidth > target.clientWidth + 1) target.tabIndex = 0;
  });
  parts.forEach((part) => watcher.observe(part));
});
