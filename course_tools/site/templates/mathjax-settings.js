// These settings go at the head of MathJax's own script. They add to those that Sphinx wrote.
(() => {
  const given = window.MathJax ?? {};
  const extend = (section, ours) => (given[section] = { ...ours, ...given[section] });

  extend("loader", {
    paths: { fonts: new URL("..", document.currentScript.src).href.slice(0, -1) },
    load: ["[tex]/mathtools"],
  });
  extend("tex", { packages: { "[+]": ["mathtools"] } });
  extend("output", { font: "mathjax-tex" });
  // A screen reader gets MathML. MathJax's own speech is slow on a long page, makes each formula a
  // tab stop, and cannot load from a file. A reader can turn it on in a formula's menu.
  extend("options", {
    menuOptions: {
      settings: { assistiveMml: true, enrich: false, speech: false, braille: false, inTabOrder: false },
    },
  });
  extend("startup", {
    ready() {
      MathJax.startup.defaultReady();
      // The font's \big brackets measure 1.198 em and not 1.2, so \Big ones would be taken.
      for (const delimiter of Object.values(MathJax.startup.output.font.delimiters)) {
        delimiter.sizes &&= delimiter.sizes.map((size) => size + 0.005);
      }
      // The site has neither the SVG renderer nor speech in other languages.
      const { menu } = MathJax.startup.document.menu;
      menu.findID("Settings", "Renderer").disable();
      menu.findID("Speech", "A11yLanguage").disable();
    },
  });
  window.MathJax = given;
})();
