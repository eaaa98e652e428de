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
  const withTypes = ({ label, signature, symbol }) => (
    [signature, symbol, signature && `${label} ${signature}`]);
  return (func) => spellings(func).some(isFound) || (inTypes && withTypes(func).some(isFound));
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
