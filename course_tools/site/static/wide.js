// An equation that is too wide for the page shrinks. What still scrolls is reachable by keyboard.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const watcher = new ResizeObserver((entries) => requestAnimationFrame(() => {
    for (const { target } of entries) {
      if (target.matches("div.math") && target.dataset.width !== String(target.clientWidth)) {
        target.dataset.width = target.clientWidth;
        target.style.fontSize = "";
        const share = target.clientWidth / target.scrollWidth;
        if (share < 1) target.style.fontSize = `${Math.max(62, 97 * share)}%`;
      }
      if (target.scrollWidth > target.clientWidth + 1) target.tabIndex = 0;
    }
  }));
  const parts = "article :is(pre, table, .math, .highlight, .output, .sig)";
  document.querySelectorAll(parts).forEach((part) => watcher.observe(part));
});
