// The form on which the columns are chosen.
import { byId, element, fillGrid, isolated } from "./dom.js";

export const form = byId("choices");
let classes = new Map();

export function readChoices() {
  const sent = new FormData(form);
  return { ...Object.fromEntries([...sent].filter(([, value]) => value)), raters: sent.getAll("raters") };
}

// `wanted` is a guess or a link's state. A column that the file lacks is left unchosen.
export function offerColumns(described, wanted) {
  classes = new Map(described.classes);
  form.reset();
  for (const select of form.querySelectorAll("[data-list]")) offer(select, described.lists[select.dataset.list] ?? []);
  byId("raters").replaceChildren(
    ...described.lists.own.map((name) => element("label", {}, element("input", { type: "checkbox", name: "raters", value: name }), isolated(name))),
  );
  for (const control of form.querySelectorAll("[name]")) {
    const values = [wanted[control.name] ?? []].flat();
    if (control.name === "positive") offerClasses();
    if (["radio", "checkbox"].includes(control.type)) control.checked = values.includes(control.value);
    else control.value = values[0] ?? "";
    if (control.selectedIndex === -1) control.selectedIndex = 0;
  }
  fillGrid(byId("preview"), { ...described.preview, align: "l".repeat(described.preview.header.length) });
  byId("truth-name").textContent = described.truth_name || "Add the truth";
  showFieldsOfJob();
  form.hidden = false;
}

function offer(select, names) {
  const before = select.value;
  select.replaceChildren(new Option("–", ""), ...names.map((name) => new Option(name, name)));
  if (names.includes(before)) select.value = before;
}

export function offerClasses() {
  offer(form.positive, classes.get(form.truth.value) ?? []);
}

// A field that is out of sight is disabled too, so that it stays out of the command.
export function showFieldsOfJob() {
  for (const field of form.querySelectorAll("[data-jobs]")) {
    field.hidden = !field.dataset.jobs.split(" ").includes(form.job.value);
    field.querySelectorAll("[name]").forEach((control) => (control.disabled = field.hidden));
  }
}
