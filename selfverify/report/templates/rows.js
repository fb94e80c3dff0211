// The rows of a scored file.
const scored = readData("data");
const PREVIEW = 300; // characters
const OUTCOMES = { passed: "passed", failed: "failed", error: "error", not_applicable: "n/a" };
const COLOURS = { passed: "right", failed: "wrong", error: "wrong", not_applicable: "quiet" };

// The columns that the rules read come first.
function ordered(fields) {
  const isRead = ({ name }) => scored.read.some((path) => folded(path.split(/[.[]/)[0]) === folded(name) || path === name);
  return [...fields.filter(isRead), ...fields.filter((field) => !isRead(field))];
}

// A clause is [its sentence, whether it is met, the values that matter].
const unmet = (row) => row.verdicts.flatMap((verdict) => verdict.clauses).filter(([, met]) => !met);

// A turn is [its number, its role, its text, whether a clause points to it].
const spoken = ([, role, text]) => `${role}: ${text}`;

function previewOf({ name, text, turns }) {
  if (!turns) return `${name}: ${text.slice(0, PREVIEW)}`;
  const telling = turns.find(([, , , isMarked]) => isMarked) ?? turns.findLast(([, role]) => role === "assistant");
  return spoken(telling ?? turns.at(-1)).slice(0, PREVIEW);
}

function remarkOn(row) {
  if (row.untested) return "nothing to test";
  if (row.outcome === "not_applicable") return "does not apply";
  return row.error ?? unmet(row).map(([sentence, , detail]) => detail || sentence).join("; ");
}

function rowSummary(row) {
  const preview = ordered(row.fields).map(previewOf).join(" · ");
  return [
    element("span", `tag ${COLOURS[row.outcome]}`, OUTCOMES[row.outcome]),
    element("span", "", element("span", "quiet", `${scored.place} ${parseInt(row.key)} `), preview.slice(0, PREVIEW)),
    element("span", "", remarkOn(row)),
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
    verdict.error && element("p", "warning", verdict.error),
    element("ul", "clauses", verdict.clauses.map(clause)),
  ];
}

// The rules with nothing to explain share a line, since a policy has dozens.
function verdictsOf(row) {
  const isPlain = (verdict) => !verdict.error && !verdict.value && !verdict.clauses.length;
  const line = (outcome, label) => {
    const names = row.verdicts.filter((each) => isPlain(each) && each.outcome === outcome).map((each) => each.rule);
    return names.length > 0 && element("p", "quiet", `${label}: ${names.join(", ")}`);
  };
  const explained = row.verdicts.filter((verdict) => !isPlain(verdict)).map(verdictOf);
  return [explained, line("passed", "Passed"), line("not_applicable", "Does not apply")];
}

function turnList(parts) {
  const item = (part) => {
    if (typeof part === "string") return element("li", "", element("span", ""), element("span", "quiet", part));
    const [number, role, text, isMarked] = part;
    return element("li", isMarked ? "marked" : "", element("span", "quiet", `${number} ${role}`), element("span", "said", text));
  };
  return element("ol", "turns", parts.map(item));
}

function shownValue({ text, turns, excerpt }) {
  if (!turns) return element("dd", "value", text);
  const isCut = excerpt.some((part) => typeof part === "string");
  return element(
    "dd", "",
    turnList(excerpt.map((part) => (typeof part === "string" ? part : turns[part]))),
    isCut && disclosure("", "The whole conversation", () => turnList(turns)),
  );
}

function isShownBy(row, show) {
  if (show === "untested") return row.untested;
  const breaks = (verdict) => show === `rule-${verdict.rule}` && ["failed", "error"].includes(verdict.outcome);
  return row.outcome === show || row.reasons.some((number) => show === `reason-${number}`) || row.verdicts.some(breaks);
}

// A field is searched as it reads on the screen, and also without the marks of its JSON, as in `tier: gold`.
function searchedIn({ name, text, turns }) {
  return turns ? turns.map(spoken) : [`${name}: ${text}`, /^[[{]/.test(text) ? text.replaceAll('"', "") : ""];
}

showList({
  items: scored.rows,
  isShownBy,
  searched: (row) => [
    `${scored.place} ${row.key}`, OUTCOMES[row.outcome], remarkOn(row),
    ...unmet(row).flatMap(([sentence, , detail]) => [sentence, detail]),
    ...row.verdicts.filter((each) => ["failed", "error"].includes(each.outcome)).flatMap((each) => [each.rule, each.error ?? ""]),
    ...row.fields.flatMap(searchedIn),
  ],
  summary: rowSummary,
  detail: (row) => [
    verdictsOf(row),
    element("dl", "fields", ordered(row.fields).map((field) => [element("dt", "", field.name), shownValue(field)])),
  ],
});
for (const link of document.querySelectorAll("table a")) {
  link.addEventListener("click", () => {
    byId("rows").focus({ preventScroll: true });
    byId("rows").scrollIntoView();
  });
}
