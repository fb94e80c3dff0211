"use strict";
// A list with a filter, a search and pages. Its whole state is in the address: #show=wrong&search=ada&page=2&open=q7
// Only one page is in the document. Data enters it as text nodes, never as markup.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const readData = (id) => JSON.parse(byId(id).textContent);
const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

function button(label, action) {
  const made = element("button", "link", label);
  made.addEventListener("click", action);
  return made;
}

// A <details> whose content is made when it is first opened.
function disclosure(className, summary, content) {
  const made = element("details", className, element("summary", "", summary));
  made.fill = () => made.childElementCount > 1 || made.append(content());
  made.addEventListener("toggle", made.fill);
  return made;
}

function fieldList(fields) {
  const pairs = fields.map(([name, value]) => [element("dt", "", name), element("dd", "value", value)]);
  return element("dl", "fields", pairs);
}

// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ", "’": "'" };
const folded = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[øłđðıßæœþς’]/g, (letter) => PLAIN[letter]);

// Punctuation does not count, so "U.S." finds "U.S ." and `tier: gold` finds {"tier": "gold"}.
const spaced = (text) => text.replace(/[^\p{L}\p{N}]+/gu, " ");

// A word is found at the start of a word, so "verified" does not find "unverified". Digits, and scripts that have
// no capitals and may have no spaces, are found anywhere. So are marks that are typed alone.
function finder(word) {
  const letters = spaced(word).trim();
  if (!letters) return (text) => text.whole.includes(word);
  const sought = new RegExp(/^\p{Ll}/u.test(letters) ? `(?<!\\p{Ll})${letters}` : letters, "u");
  return (text) => sought.test(text.words);
}

// Each item has a unique `key`. The four functions say of an item whether a filter shows it, what text is searched,
// and what it looks like closed and open.
function showList({ items, isShownBy, searched, summary, detail }) {
  const choices = [...document.querySelectorAll("[name=show]")];
  const addressKey = (item) => new URLSearchParams({ key: item.key }).get("key"); // half a surrogate pair is replaced
  let texts, state;

  function readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    return {
      show: choices.some((choice) => choice.value === given.get("show")) ? given.get("show") : "all",
      search: given.get("search") ?? "",
      page: Math.max(1, parseInt(given.get("page")) || 1),
      open: given.getAll("open"),
    };
  }

  function writeAddress(method) {
    const pairs = [["show", state.show !== "all" && state.show], ["search", state.search]];
    pairs.push(["page", state.page > 1 && state.page], ...state.open.map((key) => ["open", key]));
    history[method](null, "", `#${new URLSearchParams(pairs.filter(([, value]) => value))}`);
  }

  function change(changes, method = "pushState") {
    state = { ...state, page: 1, open: [], ...changes };
    draw();
    writeAddress(method);
  }

  function found() {
    const finders = folded(state.search).split(/[\s,?]+/).filter(Boolean).map(finder);
    if (!finders.length) return items;
    texts ??= items.map((item) => folded(searched(item).join("\n"))).map((whole) => ({ whole, words: spaced(whole) }));
    return items.filter((_, at) => finders.every((finds) => finds(texts[at])));
  }

  const filtered = (some) => some.filter((item) => state.show === "all" || isShownBy(item, state.show));

  function row(item) {
    const key = addressKey(item);
    const link = element("a", "own-link", "Link to this");
    link.href = `#${new URLSearchParams({ open: key })}`;
    const made = disclosure("item", summary(item), () => element("div", "detail", link, detail(item)));
    made.open = state.open.includes(key);
    if (made.open) made.fill();
    made.addEventListener("toggle", () => {
      if (!made.isConnected || made.open === state.open.includes(key)) return;
      state.open = made.open ? [...state.open, key] : state.open.filter((other) => other !== key);
      writeAddress("replaceState");
    });
    return made;
  }

  function notice(matches, shown) {
    if (!state.search.trim()) return [];
    if (!matches) return ["Nothing matches this search."];
    if (matches === shown) return [];
    const showAll = button("Show all matches", () => {
      change({ show: "all" });
      byId("search").focus();
    });
    return [`The filter hides ${counted(matches - shown, "match", "matches")}. `, showAll];
  }

  function draw() {
    const matches = found();
    const shown = filtered(matches);
    state.page = Math.min(state.page, Math.max(1, Math.ceil(shown.length / PAGE)));
    const first = (state.page - 1) * PAGE;
    const page = shown.slice(first, first + PAGE);
    const chosen = choices.find((choice) => choice.value === state.show);
    chosen.checked = true;
    if (byId("search").value !== state.search) byId("search").value = state.search;
    byId("meaning").textContent = chosen.dataset.meaning;
    byId("notice").replaceChildren(...notice(matches.length, shown.length));
    byId("list").replaceChildren(...page.map(row));
    const total = shown.length.toLocaleString("en");
    byId("shown").textContent = page.length ? `${first + 1} to ${first + page.length} of ${total}` : "None";
    byId("back").disabled = first === 0;
    byId("next").disabled = first + PAGE >= shown.length;
  }

  function focusOn(item) {
    item?.firstElementChild.focus({ preventScroll: true });
    item?.scrollIntoView();
  }

  // The item that the address opens is shown whatever its filter, search and page say.
  function followAddress() {
    state = readAddress();
    const wanted = state.open.at(-1);
    const item = wanted === undefined ? undefined : items.find((each) => addressKey(each) === wanted);
    if (item) {
      if (!filtered(found()).includes(item)) state = { ...state, show: "all", search: "" };
      state.page = Math.floor(filtered(found()).indexOf(item) / PAGE) + 1;
    }
    draw();
    if (item) focusOn(byId("list").children[filtered(found()).indexOf(item) % PAGE]);
    else if (wanted !== undefined) byId("notice").replaceChildren(`This page has nothing called “${wanted}”.`);
  }

  for (const [id, step] of [["back", -1], ["next", 1]]) {
    byId(id).addEventListener("click", () => {
      change({ page: state.page + step });
      focusOn(byId("list").firstElementChild);
    });
  }
  for (const choice of choices) choice.addEventListener("change", () => change({ show: choice.value }));
  byId("search").addEventListener("input", ({ target }) =>
    change({ search: target.value }, state.search ? "replaceState" : "pushState"),
  );
  addEventListener("DOMContentLoaded", () => {
    texts = undefined; // a page may hold more of its items' text after this script
    if (state.search) followAddress();
  });
  addEventListener("hashchange", followAddress);
  followAddress();
}
