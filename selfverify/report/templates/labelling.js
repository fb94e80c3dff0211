// Show one record at a time, take its label from the keyboard, and save them all as JSON Lines.
const { records, column, file } = JSON.parse(document.getElementById("data").textContent);
const sections = [...document.querySelectorAll(".record")];
const typed = document.getElementById("result");
const WORDS = new Map([[true, "passes"], [false, "fails"], ["n/a", "does not apply"], [null, "no label yet"]]);
let at = 0;
let isSaved = true;

function show(position) {
  at = Math.max(0, Math.min(sections.length - 1, position));
  sections.forEach((section, index) => { section.hidden = index !== at; });
  const { label } = records[at];
  const labelled = records.filter((record) => record.label !== null).length;
  document.getElementById("status").textContent =
    `Record ${at + 1} of ${sections.length}: ${WORDS.get(label) ?? JSON.stringify(label)}. ` +
    `${labelled} labelled${isSaved ? "" : ", not saved"}.`;
  if (typed) typed.value = "";
}

function move(step) {
  show(at + step);
  window.scrollTo(0, 0);
}

function give(label) {
  records[at].label = label;
  isSaved = false;
  move(label === null ? 0 : 1);
}

function save() {
  const lines = records
    .filter(({ label, madeUp }) => label !== null || !madeUp)
    .map(({ text, label }) => `${text.slice(0, -1)}, ${JSON.stringify(column)}: ${JSON.stringify(label)}}\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  link.download = file;
  link.click();
  isSaved = true;
  show(at);
}

for (const button of document.querySelectorAll("[data-label]")) {
  button.addEventListener("click", () => give(JSON.parse(button.dataset.label)));
}
document.getElementById("back").addEventListener("click", () => move(-1));
document.getElementById("next").addEventListener("click", () => move(1));
document.getElementById("save").addEventListener("click", save);
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target === typed) {
    if (event.key === "Enter" && typed.value.trim()) give(typed.value.trim());
    if (event.key === "Escape") typed.blur();
    return;
  }
  const buttons = [...document.querySelectorAll("[data-key]")];
  buttons.find((button) => button.dataset.key.toLowerCase() === event.key.toLowerCase())?.click();
});
window.addEventListener("beforeunload", (event) => { if (!isSaved) event.preventDefault(); });
typed?.focus();
show(0);
