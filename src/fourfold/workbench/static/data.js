// Your data: a file, the columns chosen from it, and the views and report that follow them.
import { readAddress, writeAddress } from "./address.js";
import { form, offerClasses, offerColumns, readChoices, showFieldsOfJob } from "./choices.js";
import { byId, element, fillGrid, setText, showCommand, showMessage } from "./dom.js";
import { LinkedViews } from "./linked.js";
import { Part, showClasses } from "./part.js";
import { Report } from "./report.js";
import { ask, follower, send, whileBusy } from "./requests.js";

const PAUSE_MS = 300;
const CHANGE_THE_COLUMNS = ["sheet", "encoding", "header"];
const CHANGE_THE_SCALE = ["job", "score", "model_a", "model_b"];
// These are guessed whenever they are empty: after a reload, or on another sheet.
const NEEDED = ["truth", "score", "predicted", "model_a", "model_b", "outputs", "rater", "rating"];
const drop = byId("drop");
let files = {};
// Set when the file must be described again: the choices to keep, which may be none.
let kept;

const state = () => ({ ...files, ...readChoices(), ...part.state, metric: views.metric });

const update = follower([byId("results")], async (outdated) => {
  report.pause();
  if (kept) await whileBusy([drop], () => describe(outdated));
  if (outdated()) return;
  const settings = state();
  writeAddress(settings);
  const asked = () => ask("views", { ...settings, drawn: views.drawn });
  const reply = await (byId("results").hidden ? whileBusy([drop], asked) : asked());
  if (settings.file !== files.file) return;
  byId("results").hidden = false;
  byId("views").hidden = !reply.metrics;
  byId("listing").hidden = Boolean(reply.metrics);
  showCommand(reply.command);
  if (reply.metrics) await showViews(reply, outdated());
  if (!outdated()) report.follow(reply.command, settings);
});
const report = new Report();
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
  const guessed = Object.entries(described.guess).filter(([name]) => !wanted.job || NEEDED.includes(name));
  showFile(described, { ...Object.fromEntries(guessed), ...chosen });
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
  setText(byId("matrix-hint"), reply.cells ? `Positive is ${reply.positive}.` : "Rows are the truth.");
  showClasses(reply.classes, reply.used);
  await views.show(reply);
}

function open(chosenFiles, choices = {}) {
  files = chosenFiles;
  kept = choices;
  part.state = {};
  form.hidden = byId("results").hidden = true;
  report.clear();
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
  const reply = await whileBusy([drop], () => send(`upload?${new URLSearchParams({ name: file.name })}`, file));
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
  const bare = target.name === "job" && form.header.value === "no-header";
  if (kept || bare || CHANGE_THE_COLUMNS.includes(target.name)) kept = readChoices();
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
  const with_rows = byId("with-rows").checked && !byId("listing").hidden ? "yes" : "";
  const content = await (await send("download", JSON.stringify({ ...state(), ending, with_rows }))).blob();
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
