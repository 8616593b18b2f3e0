// Your data: a file, the columns chosen from it, and the views and report that follow them.
import { readAddress, writeAddress } from "./address.js";
import { form, offerClasses, offerColumns, readChoices, showFieldsOfJob } from "./choices.js";
import { byId, element, fillGrid, setText, showCommand, showMessage } from "./dom.js";
import { LinkedViews } from "./linked.js";
import { Part, showClasses } from "./part.js";
import { showReport } from "./report.js";
import { ask, follower, send } from "./requests.js";

const PAUSE_MS = 300;
const CHANGE_THE_COLUMNS = ["sheet", "encoding", "header"];
const CHANGE_THE_SCALE = ["job", "score", "model_a", "model_b"];
const drop = byId("drop");
let files = {};
// Set when the file must be described again: the choices to keep, which may be none.
let kept;
const report = { command: undefined, wanted: undefined, quick: true, inSight: false, timer: undefined };

const state = () => ({ ...files, ...readChoices(), ...part.state, metric: views.metric });

const update = follower([byId("results"), byId("linked")], async (outdated) => {
  report.wanted = undefined;
  if (kept) await describe(outdated);
  if (outdated()) return;
  writeAddress(state());
  const reply = await ask("views", { ...state(), drawn: views.drawn });
  byId("results").hidden = false;
  byId("views").hidden = !reply.metrics;
  showCommand(reply.command);
  if (reply.metrics) await showViews(reply, outdated());
  if (!outdated()) wantReport(reply.command);
});
const views = new LinkedViews({ chosen: update, dragged: (score) => part.dragTo(score) });
const part = new Part(update);

async function describe(outdated) {
  const wanted = kept;
  const described = await ask("columns", { ...wanted, ...files }).catch((error) => {
    // The sheet and the encoding may be the remedy, so they stay within reach.
    if (!outdated()) showFile(UNREAD, { job: "scores", ...wanted });
    byId("more").open = true;
    throw error;
  });
  if (outdated()) return;
  kept = undefined;
  const chosen = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value?.length));
  showFile(described, wanted.job ? chosen : { ...described.guess, ...chosen });
}

const UNREAD = { name: "A file that could not be read", size: "", lists: { own: [] }, classes: [], preview: { header: [], rows: [] } };

function showFile(described, choices) {
  drop.classList.add("filled");
  setText(byId("file-name"), described.name);
  byId("file-size").textContent = described.size && `${described.size}. Check the choices below: the first ones go by the columns' names.`;
  offerColumns(described, choices);
}

async function showViews(reply, outdated) {
  part.show(reply, outdated);
  byId("side-by-side").hidden = !reply.models;
  if (reply.models) fillGrid(byId("models"), reply.models);
  setText(byId("positive-class"), reply.cells ? `Positive is ${reply.positive}.` : "");
  showClasses(reply.classes, reply.used);
  await views.show(reply);
}

const updateReport = follower([byId("report")], async () => {
  const [command, start] = [report.wanted, performance.now()];
  if (!command) return;
  report.command = undefined;
  const reply = await ask("report", state());
  report.quick = performance.now() - start < PAUSE_MS;
  report.command = command;
  await showReport(reply);
}, "report");

// A report on millions of rows would slow the drag, so after a drag it waits until it is scrolled to.
function wantReport(command) {
  const onlyThreshold = report.command && withoutThreshold(report.command) === withoutThreshold(command);
  const current = command === report.command;
  report.wanted = command;
  clearTimeout(report.timer);
  byId("report").classList.toggle("stale", !current);
  if (current) return;
  if (!onlyThreshold) updateReport();
  else if (report.quick || report.inSight) report.timer = setTimeout(updateReport, PAUSE_MS);
}

const withoutThreshold = (command) => command.replace(/ --threshold[ =]\S+/, "");

new IntersectionObserver((entries) => {
  report.inSight = entries.at(-1).isIntersecting;
  if (report.inSight && report.wanted) wantReport(report.wanted);
}).observe(byId("report"));

function open(chosenFiles, choices = {}) {
  files = chosenFiles;
  kept = choices;
  part.state = {};
  report.command = undefined;
  byId("results").hidden = true;
  byId("report").replaceChildren();
  byId("opening").textContent = "";
  showMessage("", "report");
  update();
}

// Runs what the user asked for, and shows why if it fails.
const trying = (work) => async (event) => {
  try {
    await work(event);
    showMessage("", "action");
  } catch (error) {
    showMessage(error.message, "action");
  }
};

let latestUpload;

async function upload(file, opened) {
  if (!file) return;
  if (file.size > drop.dataset.limit) {
    throw new Error(`The upload limit is ${drop.dataset.limitWords}. Open a larger file with: fourfold workbench FILE`);
  }
  latestUpload = file;
  drop.ariaBusy = true;
  const reply = await send(`upload?${new URLSearchParams({ name: file.name })}`, file).finally(() => (drop.ariaBusy = false));
  const { file: key } = await reply.json();
  if (file === latestUpload) opened(key);
}

const picked = (opened) => trying(({ target }) => upload(target.files[0], opened).finally(() => (target.value = "")));
const openAlone = (file) => open({ file });
byId("upload").onchange = picked(openAlone);
byId("upload-truth").onchange = picked((truth_file) => open({ ...files, truth_file }));
byId("sample").onclick = trying(async () => open(await ask("sample", {}), { positive: "malignant" }));
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = trying((event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  return upload(event.dataTransfer.files[0], openAlone);
});

let typing;
form.onsubmit = (event) => event.preventDefault();
form.oninput = ({ target }) => {
  if (!target.name) return;
  if (target.name === "truth") offerClasses();
  if (CHANGE_THE_SCALE.includes(target.name)) delete part.state.threshold;
  showFieldsOfJob();
  if (CHANGE_THE_COLUMNS.includes(target.name)) kept = readChoices();
  showMessage("", "report");
  showMessage("", "action");
  // Half a typed value would only bring a message.
  clearTimeout(typing);
  if (target.type === "text") typing = setTimeout(update, PAUSE_MS);
  else update();
};

byId("linked").addEventListener("click", trying(async ({ target }) => {
  const cell = target.closest("[data-cell]")?.dataset.cell;
  if (!cell) return;
  const reply = await ask("rows", { ...state(), cell });
  setText(byId("rows-title"), reply.title);
  byId("rows-about").textContent = reply.about;
  fillGrid(byId("rows"), reply);
  byId("cell-rows").showModal();
}));

byId("download").onclick = trying(async () => {
  const ending = byId("ending").value;
  const content = await (await send("download", JSON.stringify({ ...state(), ending }))).blob();
  const link = element("a", { href: URL.createObjectURL(content), download: `fourfold-report${ending}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
});

const address = readAddress();
const { file = drop.dataset.given, truth_file, metric, model, label, group, threshold, ...choices } = Object.fromEntries(address);
if (file) {
  open({ file, truth_file }, { ...choices, raters: address.getAll("raters") });
  part.state = { model, label, group, threshold };
  views.metric = metric;
}
