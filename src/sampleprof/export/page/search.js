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
