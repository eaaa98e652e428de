// Starts the page. flame.c joins the other scripts and then this one into a single script.

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light theme" : "Dark theme";
}

function drawHeadings() {
  document.title = byId("title").textContent = data.paths[NEW];
  byId("summary").textContent = `Shares are of the line counts, ${grouped(root.inclusive[NEW])}` +
    (hasBase ? `, against ${grouped(root.inclusive[BASE])} in the base, ${data.paths[BASE]}. ` +
      "Changes are in percentage points." : ".");
  document.body.classList.toggle("has-base", hasBase);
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
  addEventListener("keydown", onGraphKey);
  addEventListener("resize", drawGraph);
}

function listenToControls() {
  const field = byId("search");
  for (const control of [field, byId("signatures")]) {
    control.addEventListener("input", () => {
      state.rowLimit = ROWS_AT_ONCE;
      search();
      drawTable();
    });
  }
  field.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key !== "Enter") return;
    if (state.picked && field.value) search();
    goToHit(shiftKey ? -1 : 1);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === field) return;
    event.preventDefault();
    field.focus();
    field.select();
  });
  byId("reset").addEventListener("click", () => zoomTo(root));
  byId("widths").addEventListener("change", ({ target }) => chooseWidths(Number(target.value)));
  byId("picked").addEventListener("click", () => {
    search();
    graph.focus({ preventScroll: true });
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
