// The agreement table: an editable grid, and the kappa that follows it.
import { readAddress, writeAddress } from "./address.js";
import { byId, element, fillGrid, isolated, setText, showCommand, showMessage } from "./dom.js";
import { ask, follower } from "./requests.js";

const MOST_CLASSES = 20;
const LOWEST_SHOWN = -0.2;
const form = byId("editor");
const inputs = (name) => [...form.querySelectorAll(`input[name="${name}"]`)];
const valuesOf = (name) => inputs(name).map((input) => input.value);

const update = follower(document.querySelectorAll(".result"), async (outdated) => {
  const state = { class: valuesOf("class"), count: valuesOf("count"), weights: form.weights.value, scale: form.scale.value };
  writeAddress(state);
  nameCells(state.class);
  const reply = await ask("agreement", state);
  if (!outdated()) show(reply, state.class);
});

function build(names, countAt) {
  const head = names.map((name, place) =>
    element("th", { scope: "col" }, element("input", { name: "class", value: name, dir: "auto", "aria-label": `Class ${place + 1}` })),
  );
  const cell = (row, column) =>
    element("td", { class: row === column ? "shaded diagonal" : "shaded" },
      element("input", { name: "count", value: countAt(row, column) ?? "0", inputmode: "numeric" }));
  const total = (kind) => element("td", { class: "total", "data-total": kind });
  byId("counts").replaceChildren(
    element("tr", {}, element("td"), ...head, element("th", { class: "total" }, "Total")),
    ...names.map((_, row) =>
      element("tr", {}, element("th", { scope: "row" }), ...names.map((_, column) => cell(row, column)), total("row"))),
    element("tr", {}, element("td", { class: "total" }, "Total"), ...names.map(() => total("column")), total("all")),
  );
  byId("add").disabled = names.length >= MOST_CLASSES;
  byId("remove").disabled = names.length <= 2;
  update();
}

function nameCells(names) {
  form.querySelectorAll('th[scope="row"]').forEach((head, row) => head.replaceChildren(isolated(names[row])));
  inputs("count").forEach((input, place) => {
    input.ariaLabel = `Row ${names[Math.floor(place / names.length)]}, column ${names[place % names.length]}`;
  });
}

function show(reply, names) {
  const { kappa } = reply;
  const totals = { row: reply.row_totals, column: reply.column_totals, all: [reply.total] };
  for (const [kind, texts] of Object.entries(totals)) {
    form.querySelectorAll(`[data-total="${kind}"]`).forEach((cell, place) => (cell.textContent = texts[place]));
  }
  const shares = reply.shares.flat();
  form.querySelectorAll(".shaded").forEach((cell, place) => cell.style.setProperty("--share", shares[place]));
  for (const [metric, text] of Object.entries({ kappa: kappa.text, observed: reply.observed, chance: reply.chance })) {
    document.querySelector(`[data-metric="${metric}"]`).textContent = text;
    byId(`${metric}-bar`)?.style.setProperty("--share", text);
  }
  byId("reading").textContent = reply.reading;
  byId("interval").textContent = reply.classical
    ? `95% interval ${kappa.interval} (${kappa.method}). Classical interval ${reply.classical}.`
    : `Kappa is undefined: ${kappa.interval}.`;
  showBands(reply);
  showWeights(reply.weights, names);
  fillGrid(byId("others"), {
    header: ["", "Value", "95% interval"],
    rows: reply.others.map((each) => [each.title, each.text, each.value === null ? "" : each.interval]),
    align: "l",
  });
  setText(byId("working"), reply.working);
  showCommand(reply.command);
}

function showBands({ bands, kappa, reading }) {
  const place = (value) => (100 * (Math.max(value, LOWEST_SHOWN) - LOWEST_SHOWN)) / (1 - LOWEST_SHOWN);
  const words = bands.map(({ word, top }, number) => {
    const width = place(top) - place(bands[number - 1]?.top ?? LOWEST_SHOWN);
    return element("span", { class: word === reading && "reached", style: `flex: ${width}` }, word);
  });
  const marks = [
    element("i", { class: "range", style: `left: ${place(kappa.low)}%; right: ${100 - place(kappa.high)}%` }),
    element("i", { class: "point", style: `left: ${place(kappa.value)}%` }),
  ];
  byId("bands").replaceChildren(...words, ...(kappa.value === null ? [] : marks));
}

function showWeights(weights, names) {
  const cell = (weight) => element("td", { class: "shaded", style: `--share: ${weight}` }, weight);
  byId("credit").replaceChildren(
    element("tr", {}, element("td"), ...names.map((name) => element("th", { scope: "col" }, isolated(name)))),
    ...weights.map((row, place) => element("tr", {}, element("th", { scope: "row" }, isolated(names[place])), ...row.map(cell))),
  );
}

// These names as far as they go, then letters that are not taken.
function namesFor(size, names = []) {
  const spare = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].filter((letter) => !names.includes(letter));
  return [...names, ...spare].slice(0, size);
}

function load(table) {
  const size = Math.sqrt(table.count.length);
  if (table.weights) form.weights.value = table.weights;
  const unnamed = size === inputs("class").length ? valuesOf("class") : namesFor(size);
  build(table.class ?? unnamed, (row, column) => table.count[row * size + column]);
}

function resize(change) {
  const [size, counts] = [inputs("class").length, valuesOf("count")];
  build(namesFor(size + change, valuesOf("class")), (row, column) => (row < size && column < size ? counts[row * size + column] : "0"));
}

async function paste(event) {
  const text = event.clipboardData.getData("text/plain");
  if (!/[\t\n;]/.test(text.trim())) return;
  event.preventDefault();
  try {
    load(await ask("pasted", { text }));
    inputs("count")[0].focus();
  } catch (error) {
    showMessage(error.message);
  }
}

function moveByKey(event) {
  const [cells, size] = [inputs("count"), inputs("class").length];
  const step = { ArrowUp: -size, ArrowDown: size, Enter: 1 }[event.key];
  if (!step || !cells.includes(event.target)) return;
  event.preventDefault();
  cells[cells.indexOf(event.target) + step]?.select();
}

byId("add").onclick = () => resize(1);
byId("remove").onclick = () => resize(-1);
byId("clear").onclick = () => build(valuesOf("class"), () => "");
form.oninput = ({ target }) => {
  if (target.id !== "example") update();
  else if (target.value) load(JSON.parse(target.value));
  if (target.tagName === "INPUT") byId("example").value = "";
};
form.onsubmit = (event) => event.preventDefault();
form.onkeydown = moveByKey;
document.addEventListener("paste", paste);

const address = readAddress();
const linked = { class: address.getAll("class"), count: address.getAll("count") };
for (const name of ["weights", "scale"]) {
  if ([...form[name].options].some((option) => option.value === address.get(name))) form[name].value = address.get(name);
}
if (linked.class.length >= 2 && linked.count.length === linked.class.length ** 2) load(linked);
else {
  byId("example").selectedIndex = 1;
  load({ ...JSON.parse(byId("example").value), weights: undefined });
}
