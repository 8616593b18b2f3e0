// What the command prints, as cards.
import { Chart } from "./chart.js";
import { byId, element, fillGrid, sentence, setText } from "./dom.js";

const LETTERS_IN_HALF_A_ROW = 96;
const SHOWN = {
  Paragraph: ({ text }) => element("p", {}, ...sentence(text)),
  Note: ({ text }) => element("p", { class: "note" }, ...sentence(text)),
  Working: ({ text }) => element("pre", { class: "working" }, ...sentence(text)),
  Grid: (grid) => element("div", { class: "scroll", tabindex: 0 }, fillGrid(element("table", { class: "grid" }), grid)),
};
let charts = new Map();

export async function showReport({ cards }) {
  const opening = cards[0]?.title === "" ? cards.shift().blocks : [];
  setText(byId("opening"), opening.map((block) => block.text).join(" "));
  const before = charts;
  charts = new Map();
  byId("report").replaceChildren(...cards.flatMap((card) => [...textCard(card), ...card.charts.map((each) => chartCard(each, before))]));
  for (const [name, chart] of before) if (!charts.has(name)) chart.remove();
  await Promise.all(cards.flatMap((card) => card.charts).map(({ name, spec }) => charts.get(name).show(spec)));
}

function textCard({ title, blocks }) {
  if (!blocks.length) return [];
  const wide = blocks.some((block) => block.kind === "Grid" && letters(block) > LETTERS_IN_HALF_A_ROW);
  const heading = element("h2", {}, ...sentence(title));
  return [element("section", { class: wide ? "card wide" : "card" }, heading, ...blocks.map((block) => SHOWN[block.kind](block)))];
}

const letters = ({ header, rows }) =>
  header.reduce((sum, _, column) => sum + 2 + Math.max(...rows.map((row) => row[column].length), 6), 0);

// A chart of the same name is kept, so that a new threshold only swaps its rows.
function chartCard({ name, title, spec }, before) {
  const chart = before.get(name) ?? new Chart(element("div", { class: "chart" }));
  charts.set(name, chart);
  const heading = element("h2", {}, ...sentence(title), " ", element("small", {}, ...sentence(spec.description)));
  return element("section", { class: "card" }, heading, chart.container);
}
