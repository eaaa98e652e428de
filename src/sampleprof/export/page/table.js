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

function tableRow(func) {
  const row = element("tr");
  for (const column of FIGURE_COLUMNS) {
    const value = column.value(func);
    const sign = column.signed && value ? (value > 0 ? "gain" : "loss") : "";
    row.append(element("td", column.format(value), column.className ?? sign));
  }
  const name = button("", () => pick(func));
  name.append(...nameElements(func));
  if (func.signature) name.append(" ", element("span", func.signature.slice(0, ROW_CHARACTERS), "signature"));
  name.title = func.signature || func.own;
  row.appendChild(element("td")).append(name);
  return row;
}

function drawTable() {
  const { value } = state.sortColumn, direction = state.descending ? -1 : 1;
  const listed = functions.filter(state.isListed);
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
