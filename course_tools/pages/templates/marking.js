const part = (id) => document.getElementById(id);
const all = piles.flatMap((pile, index) =>
  pile.answers.map((answer, place) => ({ ...answer, pile, index, place, path: `${index}/${place}` })),
);
const unsaved = new Set();
let current = null;
let shown = null; // the answer whose text is on the screen
let saving = Promise.resolve();

function say(text, failed = false) {
  part("status").textContent = text;
  part("status").className = failed ? "failed" : "";
}

async function ask(path, options) {
  const reply = await fetch(path, options);
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

function element(tag, fields) {
  return Object.assign(document.createElement(tag), fields);
}

function drawCell(cell) {
  const source = cell.kind === "code" ? ["pre", ""] : ["p", "quoted"];
  return [
    element(source[0], { textContent: cell.source, className: source[1] }),
    ...(cell.printed ? [element("pre", { textContent: cell.printed })] : []),
    ...cell.pictures.map((src) => element("img", { src, alt: "The student's figure" })),
  ];
}

function drawProgress() {
  const left = (answers) => answers.filter((answer) => answer.points === null).length;
  const here = all.filter((answer) => answer.pile === current.pile);
  part("progress").textContent = `${left(here)} to mark here, and ${left(all)} in all`;
}

async function show(answer) {
  if (!answer) return;
  current = answer;
  const { pile } = answer;
  part("pile").value = answer.index;
  part("text").textContent = pile.text;
  part("rubric").textContent = pile.rubric;
  part("most").textContent = part("points").max = pile.points;
  part("student").textContent = answer.student;
  part("points").value = answer.points ?? "";
  part("comment").value = answer.comment;
  part("points").disabled = part("comment").disabled = answer.fixed;
  part("who").open = false;
  drawProgress();
  try {
    const cells = await ask(answer.path);
    if (current !== answer) return;
    part("answer").replaceChildren(...cells.flatMap(drawCell));
    shown = answer;
  } catch (error) {
    part("answer").textContent = `This answer cannot be shown: ${error.message}`;
  }
  const fixed = answer.fixed ? ", whose mark is set in marks.csv" : "";
  part("place").textContent = `Answer ${answer.place + 1} of ${pile.answers.length}${fixed}`;
  window.scrollTo(0, 0);
}

// Marks go one at a time, in order. One that fails is sent again with the next.
function save(answer) {
  unsaved.add(answer);
  say("Saving…");
  drawProgress();
  saving = saving.then(async () => {
    for (const each of [...unsaved]) {
      const body = () => JSON.stringify({ points: each.points, comment: each.comment });
      const sent = body();
      try {
        await ask(each.path, { method: "POST", body: sent });
      } catch (error) {
        return say(`Not saved (${error.message}). Is "course mark" still running?`, true);
      }
      if (body() === sent) unsaved.delete(each);
    }
    if (!unsaved.size) say("Saved.");
  });
}

function give(points) {
  if (current.fixed || shown !== current) return false;
  if (points !== null && !(points >= 0 && points <= current.pile.points)) {
    say(`Not saved: the points must be from 0 to ${current.pile.points}.`, true);
    return false;
  }
  current.points = points;
  save(current);
  return true;
}

const move = (by) => show(all[all.indexOf(current) + by]);

function nextUnmarked() {
  const start = all.indexOf(current) + 1;
  return [...all.slice(start), ...all.slice(0, start)].find((answer) => answer.points === null);
}

const keys = {
  ArrowLeft: () => move(-1),
  ArrowRight: () => move(1),
  u: () => show(nextUnmarked()),
  c: () => part("comment").focus(),
  p: () => part("points").select(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    const enters = event.key === "Enter" && event.target === part("points");
    if (enters || event.key === "Escape") event.target.blur();
    if (enters && event.target.checkValidity()) move(1);
  } else if (/^\d$/.test(event.key)) {
    if (!event.repeat && give(Number(event.key))) show(all[all.indexOf(current) + 1] ?? current);
  } else if (event.key in keys) {
    event.preventDefault();
    keys[event.key]();
  }
});
part("points").oninput = ({ target }) => give(target.value === "" ? null : Number(target.value));
part("comment").oninput = ({ target }) => {
  current.comment = target.value;
  save(current);
};
part("back").onclick = keys.ArrowLeft;
part("next").onclick = keys.ArrowRight;
part("pile").append(...piles.map((pile, index) => new Option(pile.title, index)));
part("pile").onchange = ({ target }) => {
  show(all.find((answer) => answer.index === Number(target.value)));
  target.blur();
};
window.addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
show(all.find((answer) => answer.points === null) ?? all[0]);
