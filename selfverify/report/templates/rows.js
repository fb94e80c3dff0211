// The rows of a scored file.
const scored = readData("data");
const PREVIEW = 300; // characters

// The columns that the rules read come first.
function ordered(fields) {
  const isRead = ([name]) => scored.read.some((path) => folded(path.split(/[.[]/)[0]) === folded(name) || path === name);
  return [...fields.filter(isRead), ...fields.filter((field) => !isRead(field))];
}

// A clause is [its sentence, whether it is met, the values that matter].
const unmet = (row) => row.verdicts.flatMap((verdict) => verdict.clauses).filter(([, met]) => !met);

function rowSummary(row) {
  const preview = ordered(row.fields).map(([name, value]) => `${name}: ${value.slice(0, PREVIEW)}`).join(" · ");
  return [
    element("span", `tag ${row.outcome === "passed" ? "right" : "wrong"}`, row.outcome),
    element("span", "", element("span", "quiet", `line ${parseInt(row.key)} `), preview.slice(0, PREVIEW)),
    element("span", "", row.error ?? unmet(row).map(([sentence, , detail]) => detail || sentence).join("; ")),
  ];
}

function verdictOf(verdict) {
  const clause = ([sentence, met, detail]) => element(
    "li", "",
    element("b", met ? "right" : "wrong", met ? "Met" : "Not met"),
    element("span", "", sentence, detail && element("span", "quiet", ` (${detail})`)),
  );
  return [
    element("p", "", element("b", "", verdict.rule), `: ${verdict.outcome}`, verdict.value && `, with ${verdict.value}`),
    element("ul", "clauses", verdict.clauses.map(clause)),
  ];
}

showList({
  items: scored.rows,
  isShownBy: (row, show) => row.outcome === show || row.reasons.some((number) => show === `reason-${number}`),
  searched: (row) => [
    `line ${row.key}`, row.error, ...unmet(row).flatMap(([sentence, , detail]) => [sentence, detail]),
    ...row.fields.map(([, value]) => value),
  ],
  summary: rowSummary,
  detail: (row) => [row.error && element("p", "warning", row.error), row.verdicts.map(verdictOf), fieldList(ordered(row.fields))],
});
for (const link of document.querySelectorAll("#reasons a")) {
  link.addEventListener("click", () => {
    byId("rows").focus({ preventScroll: true });
    byId("rows").scrollIntoView();
  });
}
