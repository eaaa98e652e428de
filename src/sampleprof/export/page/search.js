// Search.

// A leading ".*" changes no answer, but makes a search quadratic in the length of a name.
function withoutLeadingWildcards(source) {
  if (!source.includes("\\")) source = source.replace(/^\(\.\*\)(?![*+?{])/, "");
  const alternatives = /[[(\\]/.test(source) ? [source] : source.split("|");
  return alternatives.map((alternative) => alternative.replace(/^(?:\.\*\??)+/, "")).join("|");
}

// Every way to write the name of FUNC without its parameters and generic arguments.
function spellings({ own, label, shortName, fullScopes }) {
  if (!fullScopes) return [own, label, shortName];
  // Rust's source calls <a::T as b::Trait>::f either a::T::f or b::Trait::f.
  const owners = /^<(.*)>$/.exec(fullScopes)?.[1].split(" as ") ?? [];
  return [own, label, shortName, ...[fullScopes, ...owners].map((scope) => `${scope}::${own}`)];
}

// A copied label may have any blanks between its parts, and an ellipsis where it was cut.
function textPattern(text) {
  const escaped = text.replace(/(?<=.)\u2026$/, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(escaped.replace(/\s+/g, "\\s+"), "i");
}

// The test of a function for QUERY. Null for a regular expression that is not one yet.
function matcher(query) {
  const [, source, flags] = /^\/(.+)\/([dgimsuvy]*)$/s.exec(query) ?? [];
  let regex;
  try {
    // With "g" or "y", each test would start where the last one ended.
    regex = source ? new RegExp(withoutLeadingWildcards(source), flags.replace(/[gy]/g, ""))
      : textPattern(query);
  } catch {
    return null;
  }
  // Text with a bracket in it, or that starts as a symbol does, asks for more than the short name.
  const inTypes = byId("signatures").checked || (!source && /[(<]|^_[ZR]/.test(query));
  const isFound = (text) => text && regex.test(text);
  const withTypes = ({ label, signature, symbol, former }) => (
    [signature, symbol, former, signature && `${label} ${signature}`]);
  return (func) => spellings(func).some(isFound) || (inTypes && withTypes(func).some(isFound));
}

// Marks the frames that match, and returns their counts by side, counting none twice.
function markFrames() {
  const counts = sides.map(() => 0);
  for (const frame of frames) {
    const covered = frame.parent?.covered;
    if (frame.func.matches && !covered) {
      for (const side of sides) counts[side] += frame.inclusive[side];
    }
    frame.covered = covered || frame.func.matches;
    frame.holdsMatch = sides.map(() => false);
  }
  for (const frame of frames.toReversed()) {
    for (const side of sides) {
      frame.holdsMatch[side] ||= Boolean(frame.func.matches && frame.inclusive[side]);
      if (frame.parent) frame.parent.holdsMatch[side] ||= frame.holdsMatch[side];
    }
  }
  return counts;
}

function describeFound(counts) {
  const [now, before] = [NEW, BASE].map((side) => percent(share(counts[side], side)));
  const least = data.omittedFrames ? "at least " : "";
  if (!counts[BASE]) return `${least}${now} of the line counts`;
  if (!counts[NEW]) return `${least}${before} of the base's line counts`;
  return `${least}${now} of the line counts and ${before} of the base's`;
}

function showMatches() {
  const { hit, hits, found } = state;
  const place = hit < 0 ? "" : `${grouped(hit + 1)} of `;
  const areOmitted = !hits.length && functions.some((func) => func.matches);
  byId("matches").textContent = areOmitted ? "Only in frames too small for this page"
    : `${place}${counted(hits.length, "frame")}, ${found}`;
}

// The side whose widths show FRAME, if there is one: the chosen side where that will do.
function sideFor(frame) {
  return !frame || frame.inclusive[state.chosenSide] ? state.chosenSide : 1 - state.chosenSide;
}

function setWidths(side) {
  if (side === state.side) return;
  byId("widths").value = state.side = side;
  Object.assign(state, { skipped: 0, trail: [] }); // the other side has other hatched boxes
  if (!weight(state.zoom)) state.zoom = root;
}

function orderHits() {
  const wider = (a, b, side) => b.inclusive[side] - a.inclusive[side];
  state.hits.sort((a, b) => wider(a, b, state.chosenSide) || wider(a, b, 1 - state.chosenSide));
  state.hit = -1;
}

function highlight(test) {
  for (const func of functions) func.matches = test(func);
  state.found = describeFound(markFrames());
  state.hits = frames.filter((frame) => frame.func.matches);
  orderHits();
  setWidths(sideFor(state.hits[0]));
  showMatches();
  drawGraph();
}

// Highlights what the search box asks for, and filters the table by it.
function search() {
  const query = byId("search").value.trim();
  const test = query ? matcher(query) : null;
  const found = new Set(test ? functions.filter(test) : []);
  state.isListed = (func) => !query || found.has(func);
  setPicked(null);
  highlight((func) => found.has(func));
  byId("search").setAttribute("aria-invalid", Boolean(query && !test));
  if (!test) byId("matches").textContent = query ? "Not a regular expression" : "";
}

function setPicked(func) {
  state.picked = func;
  byId("picked").hidden = !func;
  byId("picked").textContent = func?.own ?? "";
}

// Highlights FUNC alone, and not the others that contain its name. The table stays as it is.
function pick(func) {
  setPicked(func);
  highlight((other) => other === func);
  if (state.hits.length) goToHit(1);
  else zoomTo(root);
  showView();
  graph.focus({ preventScroll: true });
}

// STEP is 1 for the next hit, and -1 for the one before.
function goToHit(step) {
  const { length } = state.hits;
  if (!length) return;
  state.hit = state.hit < 0 && step < 0 ? length - 1 : (state.hit + step + length) % length;
  setWidths(sideFor(state.hits[state.hit]));
  zoomTo(state.hits[state.hit]);
  showMatches();
  showView();
}

function chooseWidths(side) {
  setWidths(state.chosenSide = side);
  orderHits();
  if (state.hits.length) showMatches();
  drawGraph();
}
