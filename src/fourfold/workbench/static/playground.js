// The playground: controls on a simulated sample, and the views that follow them.
import { readAddress, writeAddress } from "./address.js";
import { byId } from "./dom.js";
import { LinkedViews } from "./linked.js";
import { ask, follower } from "./requests.js";

const form = byId("controls");
// With many rows the ladder comes last: `wanted` while its samples are being drawn, then `ready`.
let rungs = {};

const update = follower([byId("linked")], async () => {
  const state = { ...Object.fromEntries(new FormData(form)), metric: views.metric };
  writeAddress(state);
  const reply = await ask("playground", { ...state, drawn: views.drawn, rungs_ready: rungs.ready });
  const wanted = reply.rungs_to_draw;
  if (!wanted) {
    rungs = { ready: reply.rungs_ready };
  } else if (wanted.key !== (rungs.wanted?.key ?? rungs.ready)) {
    rungs = { wanted, state };
    drawRungs();
  }
  document.querySelector(".ladder .pair").classList.toggle("stale", Boolean(wanted));
  await views.show(reply);
});

const drawRungs = follower([document.querySelector(".ladder")], async () => {
  const { wanted, state } = rungs;
  for (const prevalence of wanted?.prevalences ?? []) {
    await ask("rung", { ...state, prevalence: String(prevalence) });
    if (rungs.wanted !== wanted) return;
  }
  rungs = { ready: wanted?.key };
  update();
}, "ladder");

const views = new LinkedViews({
  chosen: update,
  dragged(score) {
    const before = form.threshold.value;
    form.threshold.value = score;
    if (form.threshold.value !== before) changed();
  },
});

function changed() {
  for (const slider of form.querySelectorAll('[type="range"]')) {
    byId(`${slider.id}-value`).textContent = slider.valueAsNumber.toFixed(2);
  }
  update();
}

form.oninput = changed;
form.onsubmit = (event) => event.preventDefault();
byId("start-over").onclick = () => {
  form.reset();
  changed();
};

for (const [name, value] of readAddress()) {
  const control = form.elements.namedItem(name);
  if (control) control.value = value;
  if (name === "metric") views.metric = value;
}
changed();
