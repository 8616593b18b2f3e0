// The playground: controls on a simulated sample, and the views that follow them.
import { readAddress, writeAddress } from "./address.js";
import { byId } from "./dom.js";
import { LinkedViews } from "./linked.js";
import { ask, follower } from "./requests.js";

const form = byId("controls");
const update = follower([byId("linked")], async () => {
  const state = { ...Object.fromEntries(new FormData(form)), metric: views.metric };
  writeAddress(state);
  await views.show(await ask("playground", { ...state, drawn: views.drawn }));
});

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
