// The four cells of a two-class table, with those that the chosen metric uses outlined.

export function showCells(cells, used) {
  for (const [name, { text, share }] of Object.entries(cells)) {
    const cell = document.querySelector(`[data-cell="${name}"]`);
    cell.querySelector(".count").textContent = text;
    cell.style.setProperty("--share", share);
    cell.classList.toggle("used", used.includes(name));
  }
}
