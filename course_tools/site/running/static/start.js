// A browser refuses modules and workers to a page that was opened as a file, so this is neither.
(() => {
  const page = JSON.parse(document.getElementById("course-page").textContent);
  const asFile = "To run code here, serve the book, with the command “course book --serve”.";
  const off = page.off || (location.protocol === "file:" ? asFile : "");
  const place = (cell) => document.querySelector(`.course-cell-${cell.index}`);

  function note(cell, text, linkText) {
    const line = Object.assign(document.createElement("p"), { className: "course-note" });
    const link = Object.assign(document.createElement("a"), { href: page.notebook, download: "" });
    link.textContent = linkText;
    line.append(`${text} `, link);
    place(cell)?.append(line);
  }

  for (const cell of page.cells) {
    if (cell.jupyter) {
      note(cell, "This needs Jupyter, because it uses more than NumPy.", "Download the notebook.");
    } else if (off && ["attempt", "answer", "written"].includes(cell.role)) {
      note(cell, off, "Download the notebook to do this in Jupyter.");
    }
  }
  if (!off) import("./page.js").then((module) => module.start(page, place));
})();
