"use strict";
// The list of flipped questions. Text from data and models only ever becomes text nodes, never markup.

const PAGE = 20;
const TASKS = { em: "answer", sp_em: "supporting facts", para_em: "supporting paragraphs", evi_em: "evidence" };
const FIELDS = ["system", "family", "type", "rule"];
const SIDES = [{ name: "original", change: "del" }, { name: "changed", change: "ins" }];

const byId = (id) => document.getElementById(id);
const { texts, flips } = JSON.parse(byId("data").textContent);
const severalSystems = new Set(flips.map((flip) => flip.system)).size > 1;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const tag = (text, tone = "") => text && element("span", `tag ${tone}`, text);
const plain = (pieces) => pieces.map((number) => texts[number]).join("");

// Pieces are in turn unchanged and changed.
function marked(pieces, side) {
  return pieces.map((number, at) => (at % 2 ? element(SIDES[side].change, "", texts[number]) : texts[number]));
}

// Without case and accents, so that 'sanchez' finds 'Sánchez'.
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const searched = () => folded(byId("search").value).split(/\s+/).filter(Boolean);

function highlighted(text) {
  const letters = [...text];
  const owners = letters.flatMap((letter, at) => Array(folded(letter).length).fill(at));
  const haystack = letters.map(folded).join("");
  const hits = new Set();
  for (const word of searched()) {
    for (let at = haystack.indexOf(word); at >= 0; at = haystack.indexOf(word, at + 1)) {
      for (const owner of owners.slice(at, at + word.length)) hits.add(owner);
    }
  }
  const runs = [];
  letters.forEach((letter, at) => {
    if (at && hits.has(at) === hits.has(at - 1)) runs.at(-1).text += letter;
    else runs.push({ text: letter, isHit: hits.has(at) });
  });
  return runs.map((run) => (run.isHit ? element("mark", "", run.text) : run.text));
}

// What a search looks through, beside the changed question and the labels that every row shows.
const otherTexts = ({ id, sides: [before, after] }) => ({
  "original question": plain(before.question),
  "original answer": plain(before.answer),
  answer: plain(after.answer),
  "predicted before": before.predicted ?? "",
  predicted: after.predicted ?? "",
  id,
});
const shownTexts = (flip) => [plain(flip.sides[1].question), flip.split, flip.type, flip.rule].filter(Boolean);

// The texts that hold a searched word which the row does not show.
function otherMatches(flip) {
  let missing = searched().filter((word) => !folded(shownTexts(flip).join("\n")).includes(word));
  return Object.entries(otherTexts(flip)).map(([name, text]) => {
    const left = missing.filter((word) => !folded(text).includes(word));
    const helps = left.length < missing.length;
    missing = left;
    return helps && element("span", "quiet", `${name}: `, highlighted(text));
  });
}

function verdict(flip, side, ...tasks) {
  const lost = tasks.some((task) => flip.lost.includes(task));
  if (!lost && !tasks.some((task) => flip.gained.includes(task))) return null;
  return lost === (side === 0) ? tag("right", "good") : tag("wrong", "bad");
}

function sideView(flip, side) {
  const said = flip.sides[side];
  const list = (kind, lines) => lines && element(kind, "", lines.map((line) => element("li", "", line)));
  const judged = (content, ...tasks) => {
    const mark = verdict(flip, side, ...tasks);
    return (content || mark) && [content, " ", mark];
  };
  const rows = {
    Question: marked(said.question, side),
    "Gold answer": marked(said.answer, side),
    Predicted: judged(said.predicted ? element("b", "", said.predicted) : element("i", "", "no answer"), "em"),
    Support: judged(said.facts?.join("; "), "sp_em", "para_em"),
    "Gold evidence": list("ul", said.goldEvidence),
    Evidence: judged(list("ul", said.evidence), "evi_em"),
    Trace: list("ol", said.trace),
    Reply: said.raw && element("pre", "", said.raw),
    Flags: said.flags?.map((flag) => [tag(flag, "warning"), " "]),
  };
  const entries = Object.entries(rows).map(([name, value]) => value && [element("dt", "", name), element("dd", "", value)]);
  return element("div", "", element("h4", "", side ? flip.split : "original"), element("dl", "", entries));
}

function paragraphView(flip, paragraph, side, moved) {
  const where = tag(SIDES[side].name, "where");
  if (!paragraph) return element("div", "quiet", where, side ? "Removed." : "Not in the original.");
  const [position, title, sentences, gold, predicted] = paragraph;
  const roles = (at) => [gold.includes(at) && "gold", predicted.includes(at) && "predicted"].filter(Boolean);
  const spans = sentences.map((pieces, at) => {
    if (!flip.segmented) return marked(pieces, side);
    return [element("sup", "", `${at}`), element("span", roles(at).join(" "), marked(pieces, side)), " "];
  });
  // Without sentences the whole paragraph is labelled, which a tag says better than a page of bold.
  const labels = flip.segmented ? [] : roles(0).map((role) => tag(role === "gold" ? "supporting" : role, role));
  if (moved) labels.push(tag("moved", "warning"));
  const heading = element("h4", "", where, `${position + 1}. `, marked(title, side), labels.map((label) => [" ", label]));
  return element("div", "", heading, element("p", "", spans));
}

function contextView(flip) {
  const rows = flip.paragraphs;
  if (!rows) return element("p", "notice", "The paragraphs are not shown, because the scored data could not be read.");
  // Where paragraphs are removed, the later ones change their number without having been moved.
  const complete = rows.every(([before, after]) => before && after);
  const view = ([before, after]) =>
    element("div", "pair", paragraphView(flip, before, 0), paragraphView(flip, after, 1, complete && before[0] !== after[0]));
  const matters = (row) => row.some((paragraph) => paragraph && paragraph[3].length + paragraph[4].length);
  const others = rows.filter((row) => !matters(row));
  const summary = element("summary", "", `Other paragraphs (${others.length})`);
  return element("div", "", rows.filter(matters).map(view), others.length && element("details", "others", summary, others.map(view)));
}

function flipView(flip) {
  const [lostTone, gainedTone] = flip.dropIs === "good" ? ["", ""] : ["bad", "good"];
  const labels = element(
    "span",
    "labels",
    severalSystems && tag(flip.system),
    [flip.split, flip.type, flip.rule].map((text) => text && tag(highlighted(text))),
    flip.lost.map((task) => tag(`${TASKS[task]} lost`, lostTone)),
    flip.gained.map((task) => tag(`${TASKS[task]} gained`, gainedTone)),
    flip.marks.map((mark) => tag(mark, "warning")),
    otherMatches(flip),
  );
  const view = element("details", "card flip", element("summary", "", highlighted(plain(flip.sides[1].question)), labels));
  const fill = () => {
    const pair = element("div", "pair", sideView(flip, 0), sideView(flip, 1));
    view.append(pair, contextView(flip), element("p", "signature", flip.id));
  };
  view.addEventListener("toggle", fill, { once: true });
  return view;
}

function matches(flip, words) {
  const [task, direction] = [byId("task").value, byId("direction").value];
  const changed = direction ? flip[direction] : [...flip.lost, ...flip.gained];
  flip.haystack ??= folded([...shownTexts(flip), ...Object.values(otherTexts(flip))].join("\n"));
  return (
    FIELDS.every((field) => !byId(field).value || byId(field).value === flip[field]) &&
    (task ? changed.includes(task) : changed.length > 0) &&
    words.every((word) => flip.haystack.includes(word))
  );
}

let found = [];

function showMore() {
  const shown = byId("list").childElementCount;
  const rows = found.slice(shown, shown + PAGE).map(flipView);
  byId("list").append(...rows);
  byId("more").hidden = shown + PAGE >= found.length;
  return rows[0];
}

const controls = [...byId("filters").querySelectorAll("select, input")];

function filter() {
  const words = searched();
  found = flips.filter((flip) => matches(flip, words));
  byId("count").textContent = `${found.length.toLocaleString("en")} of ${flips.length.toLocaleString("en")} match`;
  byId("list").replaceChildren();
  showMore();
}

// The filters are kept in the page's entry of the history, so that Back brings them and their list together.
function remember() {
  history.replaceState(Object.fromEntries(controls.map((control) => [control.id, control.value])), "");
}

function restore(values) {
  for (const control of controls) control.value = values?.[control.id] ?? "";
  filter();
}

function offer(id, values, label = (value) => value) {
  const distinct = [...new Set(values)].filter(Boolean);
  byId(id).append(...distinct.map((value) => new Option(label(value), value)));
  byId(id).parentElement.hidden = distinct.length < 2;
}

for (const field of FIELDS) offer(field, flips.map((flip) => flip[field]));
offer("task", flips.flatMap((flip) => [...flip.lost, ...flip.gained]), (task) => TASKS[task]);
// Even one rule is worth a filter, since most flips have none.
byId("rule").parentElement.hidden = byId("rule").length < 2;
byId("filters").addEventListener("input", filter);
byId("filters").addEventListener("input", remember);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => {
  restore({});
  remember();
});
byId("more").addEventListener("click", () => showMore().querySelector("summary").focus());
// A link within the page makes a new entry.
addEventListener("hashchange", remember);
addEventListener("pageshow", () => restore(history.state));
restore(history.state);
