// Draws the JSON in the element "data":
//   paths      the profile's, and then the base's if there is one
//   functions  [name, symbol if it differs, COUNTS] each
//   frames     depth, function, COUNTS, and so on for every frame, depth first; the root leads
//   foldedFrames, widestFolded, unlistedFunctions: what did not fit
// COUNTS is self and total for each of the paths. Names reach the page only as text.
"use strict";

const NEW = 0, BASE = 1;
const MIN_FRAME_PIXELS = 3, MIN_LABEL_PIXELS = 24, CHARACTER_PIXELS = 7;
const ROWS_AT_ONCE = 100, ROW_CHARACTERS = 250;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const sides = data.paths.map((_, side) => side);
const hasBase = sides.length > 1;

// The model. Functions and frames both have self and total, by side.

const bySide = (numbers, at) => [numbers[at], hasBase ? numbers[at + 2] : 0];

const functions = data.functions.map((row) => (
  { name: row[0], symbol: row[1], self: bySide(row, 2), total: bySide(row, 3), matches: false }));

function readFrames(numbers) {
  const frames = [], open = [];
  for (let at = 0; at < numbers.length; at += 2 + 2 * sides.length) {
    const depth = numbers[at];
    const frame = {
      id: frames.length, depth, parent: open[depth - 1], children: [],
      func: functions[numbers[at + 1]] ?? { name: "all", symbol: "" },
      self: bySide(numbers, at + 2), total: bySide(numbers, at + 3),
      covered: false, holdsMatch: false, // a frame at or above it matches; one at or below it does
    };
    frame.parent?.children.push(frame);
    frames.push(open[depth] = frame);
  }
  return frames;
}

const frames = readFrames(data.frames);
const root = frames[0];

const share = (count, side) => count / root.total[side] || 0;
const change = (counts) => share(counts[NEW], NEW) - share(counts[BASE], BASE);

const state = {
  side: NEW, // whose samples give the widths
  zoom: root,
  skipped: 0, // of its widest callees, when the zoom is on the hatched box after them
  selected: root,
  query: "",
  only: undefined, // the one function that matches, when the table chose it
  hits: [], // the frames that match, the widest first
  nextHit: 0,
  sortColumn: null,
  descending: true,
  rowLimit: ROWS_AT_ONCE,
};

const weight = (frame) => frame.total[state.side];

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

// "void a::b<T>::c<U>(int) const" gives "a::b::c", which says more in a narrow frame.
function shorten(name) {
  const tokens = /operator(?:<=>|<<=?|>>=?|->\*?|[<>]=?|\(\)| [^(<]+)|\(anonymous namespace\)|->|\w+|./gs;
  let depth = 0, kept = "";
  for (const [token] of name.matchAll(tokens)) {
    if (token === "<" || token === "(") depth++;
    else if (token === ">" || token === ")") depth--;
    else if (depth === 0) kept += token === " " ? "\n" : token;
  }
  const words = kept.replace(/\n(const|volatile|&&?|\[clone\n[^\]]*\])(?!\w)/g, "").trim().split("\n");
  const last = words.at(-1);
  // Rust's "<T as U>::f" and the likes of "thunk to f" would lose their meaning.
  return /^(::|$)/.test(last) || / (for|to) /.test(name) ? name : last;
}

function label(func) {
  func.label ??= func.symbol ? shorten(func.name) : func.name;
  return func.label;
}

// Drops outer scopes until the label fits.
function labelWithin(func, pixels) {
  const scopes = label(func).split("::");
  while (scopes.length > 1 && scopes.join("::").length * CHARACTER_PIXELS > pixels) scopes.shift();
  return scopes.join("::");
}

function describe(frame) {
  const total = frame.total[NEW];
  const figures = `${percent(share(total, NEW))}, ${counted(total, "sample")}; ` +
    `self ${percent(share(frame.self[NEW], NEW))}`;
  if (!hasBase) return figures;
  return `${figures}; base ${percent(share(frame.total[BASE], BASE))}; change ${points(change(frame.total))}`;
}

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// The graph. Only what is wide enough to see becomes an element, so a large one stays quick.

const graph = byId("graph");
const drawn = new Map(); // from each frame to its element

function colour(frame, style) {
  if (hasBase) {
    // Relative to the frame's own size, so that zooming changes no colour.
    const size = Math.max(...sides.map((side) => share(frame.total[side], side)));
    const growth = change(frame.total) / size || 0;
    style.setProperty("--hue", growth > 0 ? 4 : 215);
    style.setProperty("--saturation", Math.sqrt(Math.abs(growth)));
    style.setProperty("--strength", Math.abs(growth));
    return;
  }
  let hash = 0;
  for (const character of label(frame.func)) hash = (hash * 31 + character.codePointAt(0)) % 9973;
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
  const made = box(frame.depth < state.zoom.depth ? "above" : "", frame.depth, left, width);
  colour(frame, made.style);
  made.classList.toggle("match", Boolean(frame.func.matches));
  if (width * pixels >= MIN_LABEL_PIXELS) made.textContent = labelWithin(frame.func, width * pixels);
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

// The samples in the callees of FRAME after the SKIPPED widest, the folded ones included.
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
  const samples = restOf(frame, count);
  if (samples / whole * pixels >= 1) {
    const made = boxes.appendChild(box("rest", frame.depth + 1, start / whole, samples / whole));
    made.classList.toggle("match", children.slice(count).some((child) => child.holdsMatch));
    made.setAttribute("aria-hidden", "true");
    made.rest = { frame, skipped: count, samples, widest: children[count] };
  }
  return placed;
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
  select(drawn.has(state.selected) ? state.selected : zoom);
}

function showStatus(figures, name, symbol) {
  byId("status-figures").textContent = figures;
  byId("status-name").textContent = name;
  byId("status-symbol").textContent = symbol;
}

const showFrame = (frame) => showStatus(describe(frame), frame.func.name, frame.func.symbol);

function select(frame) {
  drawn.get(state.selected)?.removeAttribute("aria-selected");
  state.selected = frame;
  const made = drawn.get(frame);
  made.setAttribute("aria-selected", "true");
  made.setAttribute("aria-label", `${label(frame.func)}: ${describe(frame)}`);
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
function zoomToRest({ frame, skipped, samples, widest }) {
  if (!widest) return;
  if (weight(widest) / samples * graph.clientWidth < MIN_FRAME_PIXELS) zoomTo(widest);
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
  Backspace: () => zoomTo(state.zoom.parent ?? root, state.selected),
  Escape: () => zoomTo(root, state.selected),
  Home: () => zoomTo(root),
};

// Search.

// Null for a regular expression that is not one yet.
function matcher(query) {
  const regex = /^\/(.+)\/$/s.exec(query);
  try {
    return new RegExp(regex ? regex[1] : query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), regex ? "" : "i");
  } catch {
    return null;
  }
}

// Marks the frames that match, and returns their samples, counting none twice.
function markFrames() {
  let samples = 0;
  for (const frame of frames) {
    const covered = frame.parent?.covered;
    if (frame.func.matches && !covered) samples += weight(frame);
    frame.covered = covered || frame.func.matches;
    frame.holdsMatch = false;
  }
  state.hits = frames.filter((frame) => frame.func.matches && weight(frame));
  state.hits.sort((a, b) => weight(b) - weight(a));
  state.nextHit = 0;
  for (const hit of state.hits) {
    for (let frame = hit; frame && !frame.holdsMatch; frame = frame.parent) frame.holdsMatch = true;
  }
  return samples;
}

// With ONLY, that function matches and no other that happens to contain its name.
function search(query, only) {
  const regex = matcher(query);
  state.query = query;
  state.only = only;
  for (const func of functions) {
    func.matches = only ? func === only
      : Boolean(query && regex && [func.name, label(func), func.symbol || func.name].some((text) => regex.test(text)));
  }
  const samples = markFrames();
  const found = `${counted(state.hits.length, "frame")}, ${data.foldedFrames ? "at least " : ""}` +
    `${percent(share(samples, state.side))} of samples`;
  byId("search").setAttribute("aria-invalid", !regex);
  byId("matches").textContent = !query ? "" : regex ? found : "Not a regular expression";
  drawGraph();
}

function goToNextHit() {
  if (state.hits.length) zoomTo(state.hits[state.nextHit++ % state.hits.length]);
}

// The table.

const shareColumn = (title, field, side) => (
  { title, value: (func) => share(func[field][side], side), format: percent });
const changeColumn = (title, field) => (
  { title, value: (func) => change(func[field]), format: points, signed: true });
const countColumn = (title, field) => (
  { title, value: (func) => func[field][NEW], format: grouped, className: "count" });

const NAME_COLUMN = { title: "Function", value: label };
const FIGURE_COLUMNS = hasBase
  ? [changeColumn("Self \u0394", "self"), shareColumn("Self", "self", NEW),
    { ...shareColumn("Base self", "self", BASE), className: "count" },
    changeColumn("Total \u0394", "total"), shareColumn("Total", "total", NEW),
    { ...shareColumn("Base total", "total", BASE), className: "count" }]
  : [shareColumn("Self", "self", NEW), countColumn("Self samples", "self"),
    shareColumn("Total", "total", NEW), countColumn("Total samples", "total")];

function button(text, action) {
  const made = element("button", text);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

function showFunction(func) {
  byId("search").value = label(func);
  search(label(func), func);
  goToNextHit();
  graph.focus();
}

function tableRow(func) {
  const row = element("tr");
  for (const column of FIGURE_COLUMNS) {
    const value = column.value(func);
    const sign = column.signed && value ? (value > 0 ? "gain" : "loss") : "";
    row.append(element("td", column.format(value), column.className ?? sign));
  }
  const name = button(label(func).slice(0, ROW_CHARACTERS), () => showFunction(func));
  if (label(func) !== func.name) name.append(element("span", func.name.slice(0, ROW_CHARACTERS), "signature"));
  name.title = func.name;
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
  byId("summary").textContent = counted(root.total[NEW], "sample") +
    (hasBase ? `, against ${grouped(root.total[BASE])} in the base, ${data.paths[BASE]}. ` +
      "Changes are in percentage points of all samples." : "");
  byId("legend").hidden = byId("widths-label").hidden = !hasBase;
  byId("folded").hidden = !data.foldedFrames;
  byId("folded").textContent = `To keep this page small, ${counted(data.foldedFrames, "frame")} of at most ` +
    `${percent(data.widestFolded)} each are folded into the hatched boxes. The table's figures include them` +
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
    else if (target.rest) showStatus(percent(share(target.rest.samples, state.side)), "Frames too small to see", "");
  });
  graph.addEventListener("mouseleave", () => showFrame(state.selected));
  graph.addEventListener("keydown", (event) => {
    if (!GRAPH_KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    GRAPH_KEYS[event.key]();
  });
  addEventListener("resize", drawGraph);
}

function listenToControls() {
  const field = byId("search");
  field.addEventListener("input", () => {
    state.rowLimit = ROWS_AT_ONCE;
    search(field.value);
    drawTable();
  });
  field.addEventListener("keydown", ({ key }) => key === "Enter" && goToNextHit());
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === field) return;
    event.preventDefault();
    field.focus();
    field.select();
  });
  byId("reset").addEventListener("click", () => zoomTo(root));
  byId("widths").addEventListener("change", ({ target }) => {
    state.side = Number(target.value);
    state.skipped = 0;
    if (!weight(state.zoom)) state.zoom = root;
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
