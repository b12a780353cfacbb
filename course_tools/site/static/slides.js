// Arrow keys turn the slides, and a slide's text shrinks until it fits the screen.

const slides = [...document.querySelectorAll("main > section")];

function fit(slide) {
  const content = slide.firstElementChild;
  const tooBig = () =>
    content.scrollHeight > 0.94 * slide.clientHeight || content.scrollWidth > content.clientWidth + 1;
  for (let scale = 1; scale > 0.4; scale -= 0.04) {
    slide.style.setProperty("--scale", scale);
    if (!tooBig()) break;
  }
}

addEventListener("keydown", (event) => {
  const forward = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
  if (event.key === "Escape") document.activeElement.blur();
  if (!forward || event.altKey || event.metaKey) return;
  event.preventDefault();
  slides[Math.round(scrollY / innerHeight) + forward]?.scrollIntoView();
});
// A clicker must turn the page again as soon as a slider has been let go.
addEventListener("pointerup", () => setTimeout(() => document.activeElement.blur()));
addEventListener("toggle", (event) => fit(event.target.closest("main > section")), true);
addEventListener("resize", () => slides.forEach(fit));
addEventListener("load", async () => {
  await Promise.all([MathJax.startup.promise, explorersReady]);
  await document.fonts.ready;
  slides.forEach(fit);
  document.body.dataset.ready = "";
});
