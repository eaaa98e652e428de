// Words and numbers. Names reach the page only as text.

const ROW_CHARACTERS = 250;

const grouped = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

// Never more than seven characters, so that a column can hold it.
function hundredths(fraction) {
  const value = Math.abs(fraction) * 100;
  if (value === 0 || value >= 0.1) return value.toFixed(2);
  return value >= 1e-4 ? value.toPrecision(2) : value.toExponential(1);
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

const formerly = ({ former }) => former ? `In the base: ${former}` : "";

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// The function's own name comes first, so that it is the last thing that a narrow box cuts off.
function nameElements({ own, scopes }) {
  const elements = [element("span", own.slice(0, ROW_CHARACTERS), "own")];
  if (scopes) elements.push(" ", element("span", scopes.slice(0, ROW_CHARACTERS), "scope"));
  return elements;
}

// The same after a mark of what became of the function, if anything did.
function markedNameElements(func) {
  const mark = func.fate ? [element("span", func.fate, `fate ${func.fate}`), " "] : [];
  return [...mark, ...nameElements(func)];
}
