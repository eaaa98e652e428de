// The graph. Only what is wide enough to see becomes an element, so a large one stays quick.

const MIN_FRAME_PIXELS = 3, MIN_LABEL_PIXELS = 24;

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

// Appends the callees of FRAME from the START of the WHOLE on, and a hatched box for narrow ones.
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
    const holdsMatch = children.slice(count).some((child) => child.holdsMatch[state.side]);
    made.classList.toggle("match", holdsMatch);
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
  byId("status-name").replaceChildren(...markedNameElements(func));
  byId("status-figures").textContent = figures;
  byId("status-signature").textContent = func.signature ?? "";
  byId("status-symbol").textContent = func.symbol ?? "";
  byId("status-former").textContent = formerly(func);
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

// Scrolls the page to the graph and what goes with it. If not all fits, the later ones win.
function showView() {
  for (const part of [byId("status"), byId("toolbar"), drawn.get(state.selected)]) {
    part.scrollIntoView({ block: "nearest" });
  }
}

// Whether the zoom OUTER shows all that INNER does, and more.
function holds(outer, inner) {
  if (outer.zoom === inner.zoom) return outer.skipped < inner.skipped;
  let callee = inner.zoom;
  while (callee && callee.parent !== outer.zoom) callee = callee.parent;
  return callees(outer.zoom).indexOf(callee) >= outer.skipped;
}

function zoomTo(zoom, selected = zoom, skipped = 0) {
  const trail = [...state.trail, { zoom: state.zoom, skipped: state.skipped }]
    .filter((earlier) => holds(earlier, { zoom, skipped }));
  Object.assign(state, { zoom, selected, skipped, trail });
  drawGraph();
  reveal();
}

// Goes to the caller, by way of each of its hatched boxes that the user came through.
function zoomOut() {
  const outer = state.skipped ? state.zoom : state.zoom.parent ?? root;
  const last = state.trail.at(-1);
  zoomTo(outer, state.selected, last?.zoom === outer ? last.skipped : 0);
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

// Zooms to the selection; but from a match that fills the graph already, goes on to another.
function enter({ shiftKey }) {
  const { zoom, skipped, selected, hits, hit } = state;
  if (selected === zoom && !skipped && selected === hits[hit]) goToHit(shiftKey ? -1 : 1);
  else zoomTo(selected);
}

const GRAPH_KEYS = {
  ArrowUp: () => goTo(state.selected.parent),
  ArrowDown: () => goTo(callees(state.selected)[state.selected === state.zoom ? state.skipped : 0]),
  ArrowLeft: () => goTo(beside(-1)),
  ArrowRight: () => goTo(beside(1)),
  Enter: enter,
  " ": () => zoomTo(state.selected),
  Backspace: zoomOut,
  Escape: () => zoomTo(root, state.selected),
  Home: () => zoomTo(root),
};

// The graph's keys work wherever the focus is, unless what has the focus needs the key itself.
function isForGraph({ key, target, altKey, ctrlKey, metaKey }) {
  if (!GRAPH_KEYS[key] || altKey || ctrlKey || metaKey) return false;
  if (target === graph || key === "Escape") return true;
  const isVertical = key === "ArrowUp" || key === "ArrowDown";
  if (target.id === "search") return isVertical;
  if (isVertical && byId("functions").contains(target)) return false;
  if (key === "Enter") return !target.matches("button, select");
  return key !== " " && key !== "Home" && !target.matches("select");
}

function isGraphOnScreen() {
  const { top, height } = graph.getBoundingClientRect();
  return top + height / 2 >= 0 && top + height / 2 <= innerHeight;
}

function onGraphKey(event) {
  if (!isForGraph(event)) return;
  const isSeen = isGraphOnScreen();
  if (!isSeen && event.key !== "Escape") {
    // The browser scrolls what has the focus, and that must be the page.
    const table = byId("functions");
    if (!table.contains(event.target)) table.focus({ preventScroll: true });
    return;
  }
  event.preventDefault();
  graph.focus({ preventScroll: true });
  GRAPH_KEYS[event.key](event);
  if (isSeen) drawn.get(state.selected).scrollIntoView({ block: "nearest" });
  else showView();
}
