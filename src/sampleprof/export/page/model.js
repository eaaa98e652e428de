// The model, read from the JSON in the element "data":
//   paths      the profile's, and then the base's if there is one
//   functions  [own name, scopes, full scopes, signature, symbol, former symbol, COUNTS] each.
//              The full scopes have the paths of Rust's types and traits. The former symbol is
//              the base's for a renamed function. A text that adds nothing is empty.
//   frames     depth, function, COUNTS, and so on for every frame, depth first; the root leads
//   omittedFrames, widestOmitted, unlistedFunctions: what did not fit
// COUNTS is the self and inclusive line counts for each of the paths.
"use strict";

const NEW = 0, BASE = 1;
const ROWS_AT_ONCE = 100;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const sides = data.paths.map((_, side) => side);
const hasBase = sides.length > 1;

// Functions and frames both have self and inclusive counts, by side.

const bySide = (numbers, at) => [numbers[at], hasBase ? numbers[at + 2] : 0];

function fateOf(inclusive, former) {
  if (!hasBase) return "";
  if (former) return "renamed";
  return !inclusive[BASE] ? "new" : !inclusive[NEW] ? "vanished" : "";
}

const functions = data.functions.map((row) => {
  const [own, scopes, fullScopes, signature, symbol, former, ...counts] = row;
  const self = bySide(counts, 0), inclusive = bySide(counts, 1);
  return {
    own, scopes, fullScopes, signature, symbol, former, self, inclusive,
    shortName: scopes ? `${scopes}::${own}` : own,
    label: scopes ? `${own} ${scopes}` : own,
    fate: fateOf(inclusive, former),
    matches: false,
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
      covered: false, // a frame at or above it matches
      holdsMatch: [], // by side: one at or below it does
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
  chosenSide: NEW, // whose counts the user wants as widths
  side: NEW, // whose counts give them: the other's while a match is only there
  zoom: root,
  skipped: 0, // of its widest callees, when the zoom is on the hatched box after them
  selected: root,
  trail: [], // the earlier zooms, each { zoom, skipped }, that hold this one; the innermost last
  isListed: () => true, // whether the search lets a function into the table
  picked: null, // the function whose row was clicked; the graph shows it instead of the search
  hits: [], // the frames that match: those of the chosen side first, and the widest first
  hit: -1, // the one that the user has gone to
  found: "", // the share of the hits, in words
  sortColumn: null,
  descending: true,
  rowLimit: ROWS_AT_ONCE,
};

const weight = (frame) => frame.inclusive[state.side];
