"use strict";
// Only one page of questions is in the document, and a timeline is drawn when it is opened.
// Data enters the document as text nodes, never as markup.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const questions = JSON.parse(byId("data").textContent);
const words = questions.map((q) => [q.id, q.text, q.gold, q.answer, ...q.types].join("\n").toLowerCase());
let matching = questions;
let first = 0;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function axis(lanes) {
  const years = lanes.flatMap((lane) => lane.span ?? []).filter((year) => year !== null);
  if (!years.length) return null;
  const [earliest, latest] = [Math.min(...years), Math.max(...years)];
  const margin = Math.max((latest - earliest) * 0.08, 0.05);
  const [low, high] = [earliest - margin, latest + margin];
  const step = [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12000, 24000].find(
    (months) => ((high - low) * 12) / months <= 7,
  );
  const ticks = [];
  for (let month = Math.ceil((low * 12) / step) * step; month <= high * 12; month += step) {
    const suffix = step < 12 ? `-${String((month % 12) + 1).padStart(2, "0")}` : "";
    if (month >= 12) ticks.push({ year: month / 12, label: Math.floor(month / 12) + suffix });
  }
  function place(className, [start, end], label) {
    const [a, b] = [start ?? low, end ?? high].map((year) => (100 * (year - low)) / (high - low));
    const made = element("div", className, label);
    made.style.left = `${Math.min(a, b)}%`;
    if (!label) made.style.width = `${Math.abs(b - a)}%`;
    made.classList.toggle("no-start", start === null);
    made.classList.toggle("no-end", end === null);
    return made;
  }
  return { ticks, place };
}

function timeline(lanes) {
  const scale = axis(lanes);
  const asked = lanes[0].span;
  const rows = lanes.map((lane) => {
    const about = [lane.stated, lane.verdict].filter(Boolean).join(" · ");
    const quote = [lane.quote, lane.source].filter(Boolean).join(" — ");
    const text = element(
      "div", "",
      element("span", "state", lane.state), " ", element("b", "", lane.name), " ", about,
      element("div", "quote", quote),
    );
    const track = scale && element(
      "div", "track",
      ...scale.ticks.map((tick) => scale.place("grid", [tick.year, tick.year])),
      asked && scale.place("band", asked),
      lane.span && scale.place("bar", lane.span),
    );
    return element("div", `lane ${lane.state}`, text, track);
  });
  if (lanes.length === 1) rows.push(element("p", "quiet", "No facts."));
  if (!scale) return rows;
  const labels = scale.ticks.map((tick) => scale.place("tick", [tick.year, tick.year], tick.label));
  return [element("div", "lane", element("div", ""), element("div", "track", ...labels)), ...rows];
}

function detail(q) {
  const others = q.others.map(([method, answer, right]) =>
    element("p", "", `${method}: `, element("span", right ? "right" : "wrong", answer ?? "no answer")),
  );
  return element(
    "div", "detail",
    element("p", "quiet", [q.id, q.status, ...q.types].join(" · ")),
    q.error && element("p", "warning", q.error),
    ...others,
    ...(q.lanes.length ? timeline(q.lanes) : []),
  );
}

function row(q) {
  const right = q.stage === "right";
  const expected = !right && q.gold !== null && element("span", "quiet", ` — expected ${q.gold || "no answer"}`);
  const made = element("details", "question", element(
    "summary", "",
    element("span", `tag ${right ? "right" : "wrong"}`, q.stage),
    element("span", "", q.text),
    element("span", "", q.answer ?? "no answer", expected),
  ));
  made.addEventListener("toggle", () => made.append(detail(q)), { once: true });
  return made;
}

function show(from) {
  first = from;
  const page = matching.slice(first, first + PAGE);
  byId("questions").replaceChildren(...page.map(row));
  byId("shown").textContent = page.length ? `${first + 1} to ${first + page.length} of ${matching.length}` : "None";
  byId("back").disabled = first === 0;
  byId("next").disabled = first + PAGE >= matching.length;
}

function filter() {
  const stage = document.querySelector("[name=stage]:checked").value;
  const wanted = byId("search").value.trim().toLowerCase();
  const atStage = (q) => stage === "all" || q.stage === stage || (stage === "wrong" && q.stage !== "right");
  matching = questions.filter((q, at) => atStage(q) && words[at].includes(wanted));
  show(0);
}

for (const [id, step] of [["back", -PAGE], ["next", PAGE]]) {
  byId(id).addEventListener("click", () => {
    show(first + step);
    byId("filters").scrollIntoView();
  });
}
byId("filters").addEventListener("input", filter);
filter();
