// One question's facts, each in a lane beside the period that was asked about.
const FIRST_LANES = 40;
const MONTHS_BETWEEN_TICKS = [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12000, 24000, 60000];

function axis(lanes) {
  const years = lanes.flatMap((lane) => lane.bar ?? []).filter((year) => year !== null);
  if (!years.length) return null;
  years.sort((a, b) => a - b);
  const margin = Math.max((years.at(-1) - years[0]) * 0.08, 0.05);
  const [low, high] = [years[0] - margin, years.at(-1) + margin];
  const most = (months) => (months < 12 ? 4 : 6); // a month's label is wider, and all must fit on a phone
  const step = MONTHS_BETWEEN_TICKS.find((months) => ((high - low) * 12) / months <= most(months));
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

// The text, with each of the words marked where it stands whole.
function marked(text, words = []) {
  const escaped = words.filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  if (!escaped.length) return text;
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${escaped.join("|")})(?![\\p{L}\\p{N}])`, "iu");
  return text.split(pattern).map((part, at) => (at % 2 ? element("b", "", part) : part));
}

// Spans count characters as Python does, which is by code point.
function passageBox([, text], spans = []) {
  if (text === undefined) return element("p", "note", "This passage was left out, to keep the page quick.");
  const characters = Array.from(text);
  const cuts = [0, ...spans.flat(), characters.length];
  const parts = cuts.slice(1).map((end, at) => characters.slice(cuts[at], end).join(""));
  const box = element("div", "passage", parts.map((part, at) => (at % 2 ? element("mark", "", part) : part)));
  box.tabIndex = 0;
  requestAnimationFrame(() => (box.scrollTop = (box.querySelector("mark")?.offsetTop ?? 0) - 40));
  return box;
}

// Check did not accept a dropped fact, so its dates may not be the text's.
const barKind = (lane) => (lane.state === "dropped" ? "bar claimed" : lane.implied ? "bar implied" : "bar");

function track(lane, asked, scale) {
  return element(
    "div", "track",
    scale.ticks.map((tick) => scale.place("grid", [tick.year, tick.year])),
    asked && scale.place("band", asked),
    lane.bar && scale.place(barKind(lane), lane.bar),
    lane.solid && scale.place("bar", lane.solid),
    !lane.bar && lane.state !== "asked" && element("span", "undated", "no dates"),
  );
}

function laneRow(lane, asked, scale, passages) {
  const passage = passages[lane.passage];
  const whole = passage && disclosure("source", `From ${lane.source}`, () => passageBox(passage, lane.spans));
  return element(
    "div", `lane ${lane.state.replace(" ", "-")}`,
    element(
      "div", "name",
      element("span", "state", lane.state), " ", element("b", "", lane.name), " ", element("span", "values", lane.values),
      lane.expected && [" ", element("span", "tag right", "expected")],
    ),
    scale && track(lane, asked, scale),
    element(
      "div", "about",
      lane.notes?.map((note) => element("p", "", note)),
      lane.quotes?.map((quote) => element("p", "quote", "“", marked(quote, lane.marks), "”")),
      whole ?? (lane.source && element("p", "quiet", `From ${lane.source}`)),
    ),
  );
}

function legend(lanes) {
  const entry = (className, words) => element("span", "", element("i", className), words);
  return element(
    "p", "legend",
    lanes[0].bar && entry("band", "the period asked about"),
    entry("bar", "stated"),
    lanes.some((lane) => lane.implied) && entry("bar implied", "implied"),
    lanes.some((lane) => lane.bar && lane.state === "dropped") && entry("bar claimed", "extracted, but dropped by Check"),
    lanes.some((lane) => lane.bar?.includes(null)) && entry("bar no-end", "open, with no date known"),
  );
}

// A passage is [its source, its text].
function timeline(lanes, passages) {
  const scale = axis(lanes);
  const rows = (some) => some.map((lane) => laneRow(lane, lanes[0].bar, scale, passages));
  const labels = scale?.ticks.map((tick) => scale.place("tick", [tick.year, tick.year], tick.label));
  const isFolded = (lane, at) => at >= FIRST_LANES && !lane.expected; // a count may choose more than fit
  const rest = lanes.filter(isFolded);
  const read = () => element("div", "", passages.map((passage) => [element("p", "", passage[0]), passageBox(passage)]));
  return [
    element(
      "div", scale ? "timeline" : "timeline without-dates",
      scale && element("div", "axis", element("div", "track", labels)),
      rows(lanes.filter((lane, at) => !isFolded(lane, at))),
      rest.length > 0 && disclosure("", counted(rest.length, "more fact"), () => element("div", "", rows(rest))),
    ),
    lanes.length === 1 && element("p", "", "No fact was extracted."),
    scale && (lanes[0].bar || lanes.some((lane) => barKind(lane) !== "bar" || lane.bar?.includes(null))) && legend(lanes),
    passages.length > 0 && disclosure("source", `All that was read: ${counted(passages.length, "passage")}`, read),
  ];
}
