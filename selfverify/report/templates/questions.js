// The questions of an eval run, or the labelled records of a rule.
const run = readData("data");
const parts = new Map();
run.questions.forEach((question, at) => (question.at = at));

function partOf(question) {
  const number = Math.floor(question.at / run.part);
  if (!parts.has(number)) parts.set(number, readData(`part-${number}`));
  return parts.get(number);
}

function questionSummary(question) {
  const right = question.stage === "right";
  const expected = !right && question.gold !== null && ` — expected ${question.gold || "no answer"}`;
  const stage = run.isRule && question.stage === "match" ? "wrong" : question.stage;
  return [
    element("span", `tag ${right ? "right" : "wrong"}`, stage),
    element("span", "", question.text),
    element("span", "", question.answer ?? "no answer", expected && element("span", "quiet", expected)),
  ];
}

function questionDetail(question) {
  if (document.readyState === "loading") {
    const waiting = element("p", "quiet", "Loading…");
    addEventListener("DOMContentLoaded", () => waiting.replaceWith(element("div", "", questionDetail(question))));
    return waiting;
  }
  const part = partOf(question);
  const detail = part.details[question.at % run.part];
  const line = (term, ...words) => [element("dt", "", term), element("dd", "", words)];
  const reason = detail.reason && `${detail.reason[0].toUpperCase()}${detail.reason.slice(1)}.`;
  const lines = detail.fields
    ? [detail.reason && line("Fails", detail.reason)]
    : [
        detail.why && line(detail.whose ? `Why, in ${detail.whose}` : "Why", element("span", "why", detail.why)),
        line("Status", element("b", "", question.status), ". ", reason ?? run.statuses[question.status]),
        question.stage !== "right" && line("Lost at", element("b", "", question.stage), ". ", run.stages[question.stage]),
      ];
  if (detail.coverage) lines.push(line("Sources", `The model ${detail.coverage}.`));
  if (detail.direct) lines.push(line("Read directly", `The model's own answer from the text was ${detail.direct}.`));
  for (const [method, answer, right] of detail.others ?? []) {
    lines.push(line(method, answer ?? "no answer", " ", element("span", right ? "right" : "wrong", right ? "(right)" : "(wrong)")));
  }
  const passages = (detail.passages ?? []).map(([source, at]) => [source, part.passages[at]]);
  return [
    element("p", "quiet", [`Id: ${question.key}`, ...(detail.types ?? [])].join(" · ")),
    detail.error && element("p", "warning", detail.error),
    element("dl", "", lines),
    detail.fields && fieldList(detail.fields),
    detail.lanes && timeline(detail.lanes, passages),
    detail.too_long && element("p", "note", "Its facts were left out, to keep the page quick."),
  ];
}

// All that an open question shows, except its whole passages and the sentences that every question has.
function searchedDetail(question) {
  if (document.readyState === "loading") return [];
  const { why, error, reason, direct, fields = [], lanes = [] } = partOf(question).details[question.at % run.part];
  return [why, error, reason, direct, fields, lanes.map((lane) => [lane.values, lane.notes, lane.quotes, lane.source])];
}

showList({
  items: run.questions,
  isShownBy: (question, show) => question.stage === show || (show === "wrong" && question.stage !== "right"),
  searched: (question) => [
    question.key, question.text, question.gold, question.answer, question.status, question.more, searchedDetail(question),
  ].flat(Infinity),
  summary: questionSummary,
  detail: questionDetail,
});
