// The page's end of the worker that runs Python. Requests are answered in order.

let worker = null;
let waiting = [];
let progress = "";

function report(text) {
  progress = text;
  waiting.forEach((request, place) =>
    request.onProgress(text || (place ? "Waiting for another cell…" : "Running…")));
}

function end(error) {
  worker?.terminate();
  worker = null;
  const ended = waiting;
  waiting = [];
  ended.forEach((request) => request.reject(error));
}

function send() {
  if (waiting.length) {
    warmUp();
    worker.postMessage(JSON.stringify(waiting[0].body));
  }
  report(progress);
}

function receive({ data }) {
  if ("progress" in data) return report(data.progress);
  if (data.failure) return end(new Error(data.failure));
  const answer = JSON.parse(data.answer);
  waiting.shift().resolve(answer);
  if (answer.spent) {
    worker.terminate();
    worker = null;
    warmUp();
  }
  send();
}

export function warmUp() {
  if (worker) return;
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onmessage = receive;
  worker.onerror = () => end(new Error("Python could not start. Check the connection, and try again."));
  progress = "Starting Python…";
}

export function ask(body, onProgress) {
  return new Promise((resolve, reject) => {
    waiting.push({ body, onProgress, resolve, reject });
    if (waiting.length === 1) send();
    else report(progress);
  });
}

export function stop() {
  const hadStarted = !progress;
  end(new Error("Stopped. Your code is as you left it."));
  if (hadStarted) warmUp();
}
