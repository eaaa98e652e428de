// Draws the JSON in the element "data":
//   paths      the profile's, and then the base's if there is one
//   functions  [own name, scopes, signature, symbol, COUNTS] each; the last two names are empty
//              if they would repeat the one before
//   frames     depth, function, COUNTS, and so on for every frame, depth first; the root leads
//   omittedFrames, widestOmitted, unlistedFunctions: what did not fit
// COUNTS is the self and inclusive line counts for each of the paths. Names reach the page only as text.
"use strict";

const NEW = 0, BASE = 1;
const MIN_FRAME_PIXELS = 3, MIN_LABEL_PIXELS = 24;
const ROWS_AT_ONCE = 100, ROW_CHARACTERS = 250;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const sides = data.paths.map((_, side) => side);
const hasBase = sides.length > 1;

// The model. Functions and frames both have self and inclusive counts, by side.

const bySide = (numbers, at) => [numbers[at], hasBase ? numbers[at + 2] : 0];

const functions = data.functions.map((row) => {
  const [own, scopes, signature, symbol] = row;
  return {
    own, scopes, signature, symbol, shortName: scopes ? `${scopes}::${own}` : own,
    self: bySide(row, 4), inclusive: bySide(row, 5), matches: false,
  };
});

function readFrames(numbers) {
  const frames = [], open = [];
  for (let at = 0; at < numbers.length; at += 2 + 2 * sides.length) {
    const depth = numbers[at];
    const frame = {
      id: frames.length, depth, parent: open[depth - 1], children: [],
      func: functions[numbers[at + 1]] ?? { own: "all", shortName: "all" },
      self: bySide(numbers, at + 2), inclusive: bySide(numbers, at + 3),
      covered: false, holdsMatch: false, // a frame at or above it matches; one at or below it does
    };
    frame.parent?.children.push(frame);
    frames.push(open[depth] = frame);
  }
  return frames;
}

const frames = readFrames(data.frames);
const root = frames[0];

const share = (count, side) => count / root.inclusive[side] || 0;
const change = (counts) => share(counts[NEW], NEW) - share(counts[BASE], BASE);

const state = {
  side: NEW, // whose counts give the widths
  zoom: root,
  skipped: 0, // of its widest callees, when the zoom is on the hatched box after them
  selected: root,
  query: "",
  only: undefined, // the one function that matches, when the table chose it
  hits: [], // the frames that match, the widest first
  hit: -1, // the one that the user has gone to
  found: "", // the share of the hits, in words
  sortColumn: null,
  descending: true,
  rowLimit: ROWS_AT_ONCE,
};

const weight = (frame) => frame.inclusive[state.side];

// Words and numbers.

const grouped = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

function hundredths(fraction) {
  const value = Math.abs(fraction) * 100;
  if (value === 0 || value >= 0.1) return value.toFixed(2);
  return value.toFixed(Math.min(1 - Math.floor(Math.log10(value)), 20));
}

const percent = (fraction) => `${hundredths(fraction)}%`;
const points = (fraction) => (fraction > 0 ? "+" : fraction < 0 ? "\u2212" : "") + hundredths(fraction);

function describe(frame) {
  const inclusive = frame.inclusive[NEW];
  const figures = `${percent(share(inclusive, NEW))} of the line counts (${grouped(inclusive)}); ` +
    `self ${percent(share(frame.self[NEW], NEW))}`;
  if (!hasBase) return figures;
  return `${figures}; base ${percent(share(frame.inclusive[BASE], BASE))}; change ${points(change(frame.inclusive))}`;
}

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// The function's own name comes first, so that it is the last thing that a narrow box cuts off.
function nameElements({ own, scopes }) {
  const elements = [element("span", own.slice(0, ROW_CHARACTERS), "own")];
  if (scopes) elements.push(" ", element("span", scopes.slice(0, ROW_CHARACTERS), "scope"));
  return elements;
}

// The graph. Only what is wide enough to see becomes an element, so a large one stays quick.

const graph = byId("graph");
const drawn = new Map(); // from each frame to its element

function colour(frame, style) {
  if (hasBase) {
    // Relative to the frame's own size, so that zooming changes no colour.
    const size = Math.max(...sides.map((side) => share(frame.inclusive[side], side)));
    const growth = change(frame.inclusive) / size || 0;
    style.setProperty("--hue", growth > 0 ? 4 : 215);
    style.setProperty("--saturation", Math.sqrt(Math.abs(growth)));
    style.setProperty("--strength", Math.abs(growth));
    return;
  }
  let hash = 0;
  for (const character of frame.func.shortName) hash = (hash * 31 + character.codePointAt(0)) % 9973;
  style.setProperty("--hue", 8 + hash % 36);
  style.setProperty("--saturation", frame === root ? 0 : 1);
  style.setProperty("--strength", 0.4 + hash % 7 / 14);
}

function box(className, depth, left, width) {
  const made = element("div", "", `frame ${className}`);
  made.style.cssText = `--depth: ${depth}; left: ${left * 100}%; width: ${width * 100}%`;
  return made;
}

function frameElement(frame, left, width, pixels) {
  const isAbove = frame.depth < state.zoom.depth || (frame === state.zoom && state.skipped);
  const made = box(isAbove ? "above" : "", frame.depth, left, width);
  colour(frame, made.style);
  made.classList.toggle("match", Boolean(frame.func.matches));
  if (width * pixels >= MIN_LABEL_PIXELS) made.append(...nameElements(frame.func));
  made.id = `frame-${frame.id}`;
  made.setAttribute("role", "treeitem");
  made.setAttribute("aria-level", frame.depth + 1);
  made.frame = frame;
  drawn.set(frame, made);
  return made;
}

function callees(frame) {
  return frame.children.filter(weight).sort((a, b) => weight(b) - weight(a));
}

const sumOf = (list) => list.reduce((sum, frame) => sum + weight(frame), 0);

// The counts in the callees of FRAME after the SKIPPED widest, the omitted ones included.
function restOf(frame, skipped) {
  return weight(frame) - frame.self[state.side] - sumOf(callees(frame).slice(0, skipped));
}

// Appends the callees of FRAME from the START of the WHOLE on, and a hatched box for the narrow ones.
function drawCallees({ boxes, whole, pixels }, frame, start) {
  const children = callees(frame), placed = [];
  let count = frame === state.zoom ? state.skipped : 0;
  for (; count < children.length && weight(children[count]) / whole * pixels >= MIN_FRAME_PIXELS; count++) {
    placed.push([children[count], start]);
    boxes.append(frameElement(children[count], start / whole, weight(children[count]) / whole, pixels));
    start += weight(children[count]);
  }
  const counts = restOf(frame, count);
  if (counts / whole * pixels >= 1) {
    const made = boxes.appendChild(box("rest", frame.depth + 1, start / whole, counts / whole));
    made.classList.toggle("match", children.slice(count).some((child) => child.holdsMatch));
    made.setAttribute("aria-hidden", "true");
    made.rest = { frame, skipped: count, counts, widest: children[count] };
  }
  return placed;
}

function describeZoom(whole) {
  const { zoom, skipped, side } = state;
  if (zoom === root && !skipped) return "Showing the whole profile";
  const part = skipped ? `a hatched box, the small callees of ${zoom.func.own}` : zoom.func.own;
  return `Zoomed to ${percent(share(whole, side))}: ${part}`;
}

function drawGraph() {
  const { zoom, skipped } = state;
  const canvas = {
    boxes: document.createDocumentFragment(),
    whole: skipped ? restOf(zoom, skipped) : weight(zoom),
    pixels: graph.clientWidth,
  };
  drawn.clear();
  for (let frame = zoom; frame; frame = frame.parent) {
    canvas.boxes.prepend(frameElement(frame, 0, 1, canvas.pixels));
  }
  // The graph never shrinks, so that the table stays where it is.
  let rows = Number(graph.style.getPropertyValue("--rows")) || 8;
  const placed = [[zoom, 0]];
  for (const [frame, start] of placed) {
    placed.push(...drawCallees(canvas, frame, start));
    rows = Math.max(rows, frame.depth + 2);
  }
  graph.style.setProperty("--rows", rows);
  graph.replaceChildren(canvas.boxes);
  byId("zoom").textContent = describeZoom(canvas.whole);
  select(drawn.has(state.selected) ? state.selected : zoom);
}

function showStatus(figures, func) {
  byId("status-name").replaceChildren(...nameElements(func));
  byId("status-figures").textContent = figures;
  byId("status-signature").textContent = func.signature ?? "";
  byId("status-symbol").textContent = func.symbol ?? "";
}

const showFrame = (frame) => showStatus(describe(frame), frame.func);

function select(frame) {
  drawn.get(state.selected)?.removeAttribute("aria-selected");
  state.selected = frame;
  const made = drawn.get(frame);
  made.setAttribute("aria-selected", "true");
  made.setAttribute("aria-label", `${frame.func.shortName}: ${describe(frame)}`);
  graph.setAttribute("aria-activedescendant", made.id);
  showFrame(frame);
}

// Scrolls the graph, and not the page, until the selection and a few of its callees are in view.
function reveal() {
  const { offsetTop, offsetHeight } = drawn.get(state.selected);
  const least = offsetTop + 4 * offsetHeight - graph.clientHeight;
  graph.scrollTop = Math.min(Math.max(graph.scrollTop, least), offsetTop);
}

function zoomTo(zoom, selected = zoom, skipped = 0) {
  Object.assign(state, { zoom, selected, skipped });
  drawGraph();
  reveal();
}

// Spreads a hatched box over the graph; or its widest frame, if even then none would be seen.
function zoomToRest({ frame, skipped, counts, widest }) {
  if (!widest) return;
  if (weight(widest) / counts * graph.clientWidth < MIN_FRAME_PIXELS) zoomTo(widest);
  else zoomTo(frame, widest, skipped);
}

// Selects FRAME, zooming only if it is not drawn.
function goTo(frame) {
  if (!frame) return;
  if (!drawn.has(frame)) return zoomTo(frame);
  select(frame);
  reveal();
}

// The next frame in the selection's row; past the last one drawn, its next sibling.
function beside(step) {
  const { selected } = state;
  const row = [...drawn.keys()].filter((frame) => frame.depth === selected.depth);
  const siblings = selected.parent ? callees(selected.parent) : [];
  return row[row.indexOf(selected) + step] ?? siblings[siblings.indexOf(selected) + step];
}

const GRAPH_KEYS = {
  ArrowUp: () => goTo(state.selected.parent),
  ArrowDown: () => goTo(callees(state.selected)[state.selected === state.zoom ? state.skipped : 0]),
  ArrowLeft: () => goTo(beside(-1)),
  ArrowRight: () => goTo(beside(1)),
  Enter: () => zoomTo(state.selected),
  " ": () => zoomTo(state.selected),
  Backspace: () => zoomTo(state.skipped ? state.zoom : state.zoom.parent ?? root, state.selected),
  Escape: () => zoomTo(root, state.selected),
  Home: () => zoomTo(root),
};

// The graph's keys work wherever the focus is, unless what has the focus needs the key itself.
function isForGraph({ key, target, altKey, ctrlKey, metaKey }) {
  if (!GRAPH_KEYS[key] || altKey || ctrlKey || metaKey) return false;
  if (target === graph || key === "Escape") return true;
  if (target.id === "search") return key === "ArrowUp" || key === "ArrowDown";
  if (key === "Enter") return !target.matches("button, select");
  return key !== " " && key !== "Home" && !target.matches("select");
}

// Search.

// A leading ".*" changes no answer, but makes a search quadratic in the length of a name.
function withoutLeadingWildcards(source) {
  if (!source.includes("\\")) source = source.replace(/^\(\.\*\)(?![*+?{])/, "");
  const alternatives = /[[(\\]/.test(source) ? [source] : source.split("|");
  return alternatives.map((alternative) => alternative.replace(/^(?:\.\*\??)+/, "")).join("|");
}

// The test of a function for QUERY. Null for a regular expression that is not one yet.
function matcher(query) {
  const [, source, flags] = /^\/(.+)\/(i?)$/s.exec(query) ?? [];
  let regex;
  try {
    regex = source ? new RegExp(withoutLeadingWildcards(source), flags)
      : new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  } catch {
    return null;
  }
  // Text with a bracket in it, or that starts as a symbol does, asks for more than the short name.
  const inTypes = byId("signatures").checked || (!source && /[(<]|^_[ZR]/.test(query));
  return ({ shortName, signature, symbol }) => regex.test(shortName) ||
    (inTypes && [signature, symbol].some((text) => text && regex.test(text)));
}

// Marks the frames that match, and returns their counts, counting none twice.
function markFrames() {
  let counts = 0;
  for (const frame of frames) {
    const covered = frame.parent?.covered;
    if (frame.func.matches && !covered) counts += weight(frame);
    frame.covered = covered || frame.func.matches;
    frame.holdsMatch = false;
  }
  state.hits = frames.filter((frame) => frame.func.matches && weight(frame));
  state.hits.sort((a, b) => weight(b) - weight(a));
  state.hit = -1;
  for (const hit of state.hits) {
    for (let frame = hit; frame && !frame.holdsMatch; frame = frame.parent) frame.holdsMatch = true;
  }
  return counts;
}

function showMatches() {
  const { hit, hits, found } = state;
  byId("matches").textContent = `${hit < 0 ? "" : `${grouped(hit + 1)} of `}${counted(hits.length, "frame")}, ${found}`;
}

// With ONLY, that function matches and no other that happens to contain its name.
function search(query, only) {
  const test = only ? (func) => func === only : matcher(query);
  state.query = query;
  state.only = only;
  for (const func of functions) func.matches = Boolean(query && test?.(func));
  state.found = `${data.omittedFrames ? "at least " : ""}${percent(share(markFrames(), state.side))} of the ` +
    `${state.side === BASE ? "base's " : ""}line counts`;
  byId("search").setAttribute("aria-invalid", !test);
  if (query && test) showMatches();
  else byId("matches").textContent = query ? "Not a regular expression" : "";
  drawGraph();
}

// STEP is 1 for the next hit, and -1 for the one before.
function goToHit(step) {
  const { length } = state.hits;
  if (!length) return;
  state.hit = state.hit < 0 && step < 0 ? length - 1 : (state.hit + step + length) % length;
  zoomTo(state.hits[state.hit]);
  showMatches();
}

function setWidths(side) {
  byId("widths").value = state.side = side;
  state.skipped = 0;
  if (!weight(state.zoom)) state.zoom = root;
}

// The table.

const shareColumn = (title, field, side) => (
  { title, value: (func) => share(func[field][side], side), format: percent });
const changeColumn = (title, field) => (
  { title, value: (func) => change(func[field]), format: points, signed: true });
const countColumn = (title, field) => (
  { title, value: (func) => func[field][NEW], format: grouped, className: "count" });

const NAME_COLUMN = { title: "Function", value: (func) => `${func.own} ${func.scopes}` };
const FIGURE_COLUMNS = hasBase
  ? [changeColumn("Self \u0394", "self"), shareColumn("Self", "self", NEW),
    { ...shareColumn("Base self", "self", BASE), className: "count" },
    changeColumn("Incl. \u0394", "inclusive"), shareColumn("Incl.", "inclusive", NEW),
    { ...shareColumn("Base inclusive", "inclusive", BASE), className: "count" }]
  : [shareColumn("Self", "self", NEW), countColumn("Self count", "self"),
    shareColumn("Incl.", "inclusive", NEW), countColumn("Inclusive count", "inclusive")];

function button(text, action) {
  const made = element("button", text);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

function showFunction(func) {
  if (hasBase && !func.inclusive[state.side]) setWidths(state.side === NEW ? BASE : NEW);
  byId("search").value = func.shortName;
  search(func.shortName, func);
  goToHit(1);
  graph.focus();
}

function tableRow(func) {
  const row = element("tr");
  for (const column of FIGURE_COLUMNS) {
    const value = column.value(func);
    const sign = column.signed && value ? (value > 0 ? "gain" : "loss") : "";
    row.append(element("td", column.format(value), column.className ?? sign));
  }
  const name = button("", () => showFunction(func));
  name.append(...nameElements(func));
  if (func.signature) name.append(" ", element("span", func.signature.slice(0, ROW_CHARACTERS), "signature"));
  name.title = func.signature || func.own;
  row.appendChild(element("td")).append(name);
  return row;
}

function drawTable() {
  const { value } = state.sortColumn, direction = state.descending ? -1 : 1;
  const listed = functions.filter((func) => !state.query || state.only || func.matches);
  listed.sort((a, b) => direction * ((value(a) > value(b)) - (value(a) < value(b))));
  const shown = listed.slice(0, state.rowLimit);
  byId("rows").replaceChildren(...shown.map(tableRow));
  byId("more").hidden = shown.length === listed.length;
  byId("row-count").textContent = `${grouped(shown.length)} of ${counted(listed.length, "function")}`;
}

function sortBy(column) {
  state.descending = column === state.sortColumn ? !state.descending : column !== NAME_COLUMN;
  state.sortColumn?.heading.removeAttribute("aria-sort");
  state.sortColumn = column;
  column.heading.setAttribute("aria-sort", state.descending ? "descending" : "ascending");
  drawTable();
}

// The page.

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light theme" : "Dark theme";
}

function drawHeadings() {
  document.title = byId("title").textContent = data.paths[NEW];
  byId("summary").textContent = `Shares are of the line counts, ${grouped(root.inclusive[NEW])}` +
    (hasBase ? `, against ${grouped(root.inclusive[BASE])} in the base, ${data.paths[BASE]}. ` +
      "Changes are in percentage points." : ".");
  byId("legend").hidden = byId("widths-label").hidden = !hasBase;
  byId("omitted").hidden = !data.omittedFrames;
  byId("omitted").textContent = `To keep this page small, ${counted(data.omittedFrames, "frame")} of at most ` +
    `${percent(data.widestOmitted)} each are gathered in the hatched boxes. The table's figures include them` +
    (data.unlistedFunctions ? `, but it leaves out ${counted(data.unlistedFunctions, "small function")}.` : ".");
  for (const column of [...FIGURE_COLUMNS, NAME_COLUMN]) {
    column.heading = byId("columns").appendChild(element("th", "", column.className));
    column.heading.append(button(column.title, () => sortBy(column)));
  }
}

function listenToGraph() {
  graph.addEventListener("click", ({ target }) => {
    if (target.frame) zoomTo(target.frame);
    else if (target.rest) zoomToRest(target.rest);
  });
  graph.addEventListener("mousemove", ({ target }) => {
    if (target.frame) showFrame(target.frame);
    else if (target.rest) showStatus(percent(share(target.rest.counts, state.side)), { own: "Frames too small to see" });
  });
  graph.addEventListener("mouseleave", () => showFrame(state.selected));
  addEventListener("keydown", (event) => {
    if (!isForGraph(event)) return;
    event.preventDefault();
    graph.focus();
    GRAPH_KEYS[event.key]();
  });
  addEventListener("resize", drawGraph);
}

function listenToControls() {
  const field = byId("search");
  for (const control of [field, byId("signatures")]) {
    control.addEventListener("input", () => {
      state.rowLimit = ROWS_AT_ONCE;
      search(field.value);
      drawTable();
    });
  }
  field.addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && goToHit(shiftKey ? -1 : 1));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === field) return;
    event.preventDefault();
    field.focus();
    field.select();
  });
  byId("reset").addEventListener("click", () => zoomTo(root));
  byId("widths").addEventListener("change", ({ target }) => {
    setWidths(Number(target.value));
    search(state.query, state.only);
  });
  byId("more").addEventListener("click", () => {
    state.rowLimit *= 2;
    drawTable();
  });
  byId("theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
setTheme(prefersDark.matches);
drawHeadings();
drawGraph();
sortBy(FIGURE_COLUMNS[0]);
listenToGraph();
listenToControls();
