// Only the browser knows this site's address. As a notebook is downloaded, its set-up cell is
// pointed at the wheel that the site serves. If that cannot be done, the file goes as it is.
(() => {
  const { cellId, code, placeholder, wheel } = {{ settings | tojson }};
  const wheelAddress = new URL(wheel, document.currentScript.src).href;

  async function withOurAddress(address) {
    const notebook = await (await fetch(address)).json();
    notebook.cells.find((cell) => cell.id === cellId).source = code.replace(placeholder, () => wheelAddress);
    const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
    return URL.createObjectURL(file);
  }

  addEventListener("click", async (event) => {
    const link = event.target.closest("a[href$='.ipynb']");
    if (link?.origin !== location.origin || !location.protocol.startsWith("http")) return;
    event.preventDefault();
    const save = document.createElement("a");
    save.download = decodeURIComponent(link.pathname.split("/").pop());
    save.href = await withOurAddress(link.href).catch(() => link.href);
    save.click();
  });
})();
