// The table.

const collate = new Intl.Collator("en", { numeric: true, sensitivity: "accent" }).compare;

const figureColumn = (title, value, format) => (
  { title, value, format, compare: (a, b) => value(a) - value(b) });
const shareColumn = (title, field, side) => (
  figureColumn(title, (func) => share(func[field][side], side), percent));
const changeColumn = (title, field) => (
  { ...figureColumn(title, (func) => change(func[field]), points), signed: true });
const countColumn = (title, field) => figureColumn(title, (func) => func[field][NEW], grouped);
const ifWide = (column) => ({ ...column, className: "wide" });

const NAME_COLUMN = {
  title: "Function",
  compare: (a, b) => collate(a.own, b.own) || collate(a.scopes, b.scopes),
};
const FIGURE_COLUMNS = hasBase
  ? [changeColumn("Self \u0394", "self"), shareColumn("Self", "self", NEW),
    ifWide(shareColumn("Base self", "self", BASE)),
    changeColumn("Incl. \u0394", "inclusive"), shareColumn("Incl.", "inclusive", NEW),
    ifWide(shareColumn("Base inclusive", "inclusive", BASE))]
  : [shareColumn("Self", "self", NEW), ifWide(countColumn("Self count", "self")),
    shareColumn("Incl.", "inclusive", NEW), ifWide(countColumn("Inclusive count", "inclusive"))];

// Namesakes are functions whose rows would read the same: overloads, instances and copies.
const rowLabel = ({ fate, own, scopes }) => (
  [fate, own.slice(0, ROW_CHARACTERS), scopes.slice(0, ROW_CHARACTERS)].join(" "));
const byRowLabel = new Map(functions.map((func) => [rowLabel(func), []]));
for (const func of functions) byRowLabel.get(rowLabel(func)).push(func);

// Each word has the punctuation before it, and the last word is empty.
const wordsOf = (func) => func.words ??= (func.signature || func.own).match(/[^\w:]*[\w:]*/g);

// The words at which the signature of FUNC parts from those of its NAMESAKES, itself among them.
// Those that have the same signature get a number.
function distinction(func, namesakes) {
  let text = "", rivals = namesakes;
  for (const [at, word] of wordsOf(func).entries()) {
    const alike = rivals.filter((rival) => wordsOf(rival)[at] === word);
    if (alike.length < rivals.length) text += word;
    else if (!text.endsWith("\u2026")) text += /\w/.test(word) ? "\u2026" : word;
    rivals = alike;
  }
  if (rivals.length === 1) return text;
  const number = `#${rivals.indexOf(func) + 1}`;
  return rivals.length === namesakes.length ? number : `${text} ${number}`;
}

function detailElements(func) {
  const namesakes = byRowLabel.get(rowLabel(func)), elements = [];
  if (namesakes.length > 1) {
    elements.push(" ", element("span", distinction(func, namesakes), "distinction"));
  }
  if (func.signature && func.signature !== func.shortName) {
    elements.push(" ", element("span", func.signature.slice(0, ROW_CHARACTERS), "signature wide"));
  }
  return elements;
}

function button(text, action) {
  const made = element("button", text);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

function tableRow(func) {
  const row = element("tr");
  for (const column of FIGURE_COLUMNS) {
    const value = column.value(func);
    const sign = column.signed && value ? (value > 0 ? "gain" : "loss") : "";
    row.append(element("td", column.format(value), column.className ?? sign));
  }
  const name = button("", () => pick(func));
  name.append(...markedNameElements(func), ...detailElements(func));
  name.title = `${func.signature || func.own}\n${formerly(func)}`.trimEnd();
  row.appendChild(element("td")).append(name);
  return row;
}

function drawTable() {
  const { compare } = state.sortColumn, direction = state.descending ? -1 : 1;
  const listed = functions.filter(state.isListed);
  listed.sort((a, b) => direction * compare(a, b));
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
