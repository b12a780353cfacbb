// Hosts Python. All that a request means is in course_tools/kernel.

import { addressOf, keep, keepOnly, kept, load, readManifest } from "./files.js";

const LARGE = ["pyodide.asm.wasm", "python_stdlib.zip", "numpy.zip", "course.zip"];
const ALWAYS_IMPORTED = "ast, ctypes, dataclasses, datetime, inspect, json, pickle, platform, runpy, secrets, symtable, zipfile";
const say = (progress) => postMessage({ progress });

async function download(files) {
  const megabytes = (bytes) => Math.round(bytes / 1e6);
  const total = megabytes(LARGE.reduce((sum, name) => sum + files[name].size, 0));
  let [arrived, shown] = [0, -1];
  const count = (bytes) => {
    arrived += bytes;
    if (megabytes(arrived) === shown) return;
    shown = megabytes(arrived);
    say(`Downloading Python, once only: ${shown} of ${total} MB`);
  };
  const contents = await Promise.all(LARGE.map((name) => load(name, files[name], count)));
  return Object.fromEntries(LARGE.map((name, i) => [name, contents[i]]));
}

// Most of a start goes on compiling the standard library, so Python's memory is kept from just
// after that. It cannot be kept once NumPy's compiled code is in. Pyodide calls these options
// experimental: when its pin moves, see that benchmarks/in_the_page.py still finds them faster.
async function resumeOrBoot(boot, address) {
  const snapshot = await kept(address);
  const resumed = snapshot && (await boot({ _loadSnapshot: snapshot }).catch(() => null));
  if (resumed) {
    resumed.runPython("import random; random.seed()");
    return resumed;
  }
  const pyodide = await boot({ _makeSnapshot: true });
  pyodide.runPython(`import ${ALWAYS_IMPORTED}`);
  keep(address, pyodide.makeMemorySnapshot());
  return pyodide;
}

async function start() {
  const { info, files } = await readManifest();
  const address = (name) => addressOf(name, files[name].hash);
  const [{ loadPyodide }, { default: createPyodideModule }, contents] = await Promise.all([
    import(address("pyodide.js")),
    import(address("pyodide.asm.js")),
    download(files),
  ]);
  say("Starting Python…");
  // Pyodide fetches its own files. They are already here, and a plain host may mistype them.
  self.fetch = async (url) =>
    new Response(contents[String(url).split("/").pop()], { headers: { "Content-Type": "application/wasm" } });
  const settings = {
    indexURL: new URL("python/", import.meta.url).href,
    lockFileContents: { info, packages: {} },
    createPyodideModule,
  };
  const snapshotAddress = addressOf("snapshot", files["pyodide.asm.wasm"].hash + files["python_stdlib.zip"].hash);
  const pyodide = await resumeOrBoot((more) => loadPyodide({ ...settings, ...more }), snapshotAddress);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["numpy.zip", "course.zip"]) pyodide.unpackArchive(contents[name], "zip", { extractDir });
  pyodide.pyimport("course_tools.kernel.imports").allow_only_what_the_page_has();
  const { answer } = pyodide.pyimport("course_tools.kernel.requests");
  keepOnly([...LARGE.map(address), snapshotAddress]);
  say("");
  return answer;
}

const started = start();
started.catch((error) =>
  postMessage({ failure: `Python could not start (${error.message}). Check the connection, and try again.` }));

onmessage = async ({ data }) => {
  const answer = await started.catch(() => null);
  try {
    if (answer) postMessage({ answer: answer(data) });
  } catch {
    postMessage({ failure: "Python crashed, perhaps for want of memory. Your code is as you left it." });
  }
};
