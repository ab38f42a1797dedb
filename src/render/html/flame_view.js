// The flame graph's page: its controls, the tooltip and the top table.

const TABLE_LETTERS = 70;
const TABLE_ROWS = 50;
const SHOWN_WARNINGS = 3;
const UNITS = {
  nanoseconds: [["s", 1e9], ["ms", 1e6], ["µs", 1e3], ["ns", 1]],
  bytes: [["TiB", 2 ** 40], ["GiB", 2 ** 30], ["MiB", 2 ** 20], ["KiB", 2 ** 10], ["B", 1]],
};
const { element } = page;

function amount(value, unit, scale = 1) {
  if (!Object.hasOwn(UNITS, unit) || !value) return page.number(value);
  const steps = UNITS[unit];
  const [name, size] = steps.find(([, each]) => Math.abs(value * scale) >= each) ?? steps.at(-1);
  const shown = value * scale / size;
  const decimals = size === 1 || Math.abs(shown) >= 100 ? 0 : Math.abs(shown) >= 10 ? 1 : 2;
  return `${page.number(shown, decimals)} ${name}`;
}

const percent = (part, whole, decimals = 1) =>
  whole ? `${(100 * part / whole).toFixed(decimals)}%` : "";

function relativeChange(value, base) {
  if (value === base) return "0%";
  if (!base || !value) return base ? "gone" : "new";
  return (value > base ? "+" : "") + percent(value - base, Math.abs(base));
}

// Names are full of a pattern's signs, as "[libz.so.1]" and "operator[]" are. So a query is a
// regular expression only if it is not in brackets, and no name has it as text.
function findSites(sites, query) {
  const mark = (matches) => Uint8Array.from(sites, ({ name, brief, module }) =>
    matches(name) || matches(brief) || matches(module));
  const plain = mark((text) => text.toLowerCase().includes(query.toLowerCase()));
  if (plain.includes(1) || /^\[[^\]]*\]$/.test(query)) return plain;
  try {
    const pattern = new RegExp(query, "i");
    return mark((text) => text !== "" && pattern.test(text));
  } catch {
    return plain;
  }
}

class FlamePage {
  constructor(data) {
    this.data = data;
    this.graph = new FlameGraph(this);
    this.lines = new SourceLines(data);
    this.isDifference = data.base !== null;
    this.defaultOrder = this.isDifference ? "selfChange" : "self";
    this.build();
    this.restore();
    addEventListener("hashchange", () => this.restore());
    addEventListener("themechange", () => this.fillLegend());
    addEventListener("keydown", (event) => event.key === "Escape" && this.reset());
  }

  // Shows what the address says. All of it is read first, as each step writes it again.
  restore() {
    const [by, event, view, focus, module, nth, zoom, at, order, search] =
      ["by", "event", "view", "focus", "module", "nth", "zoom", "at", "order", "search"]
        .map(page.setting);
    this.upward = view === "callers";
    this.order = this.columns().some(([key]) => key === order) ? order : this.defaultOrder;
    this.search.value = search;
    this.chooseTree(this.data.trees.find((each) => each.by === by));
    this.focus = this.tree.namesakes(focus, module)[Number(nth)] ?? -1;
    this.chooseEvent(event);
    const box = zoom && this.zoom.descendant(...at.split("_").map(Number));
    if (box && this.title(box) === zoom) this.zoomTo(box);
  }

  remember() {
    const { zoom, tree } = this;
    const focus = this.focus < 0 ? {} : tree.identify(this.focus);
    page.remember({
      by: tree.by !== this.data.trees[0].by && tree.by,
      event: this.event !== tree.events[0] && this.event.name,
      view: this.upward && "callers",
      focus: focus.name,
      module: focus.module,
      nth: focus.nth,
      zoom: zoom.parent && this.title(zoom),
      at: zoom.parent && `${zoom.depth}_${zoom.start}`,
      order: this.order !== this.defaultOrder && this.order,
      search: this.search.value,
    });
  }

  build() {
    const { trees, comments } = this.data;
    const { events } = trees[0];
    const direction = (id, upward, text, title) => element("button", {
      id, title, onclick: () => this.setView(upward, this.focus),
    }, text);

    this.events = element("select", {
      id: "event", "aria-label": "Event", hidden: events.length < 2 && "",
      onchange: () => this.chooseEvent(this.events.value),
    }, events.map(({ name }) => element("option", { value: name }, name)));
    this.groupings = element("select", {
      id: "by", "aria-label": "Grouping", hidden: trees.length < 2 && "",
      onchange: () => {
        this.chooseTree(trees[this.groupings.selectedIndex]);
        this.chooseEvent(this.event.name);
      },
    }, trees.map(({ by }) => element("option", { value: by }, `by ${by}`)));
    this.directions = [
      direction("callees", false, "Callees", "Each function above those that it calls"),
      direction("callers", true, "Callers", "Each function above those that call it"),
    ];
    this.search = page.searchBox("Search: text or a regular expression  ( / )", () => {
      this.mark();
      this.graph.draw();
      this.update();
    });
    this.resetButton = element("button", { id: "reset", onclick: () => this.reset() }, "Reset");
    this.figures = element("dl", { id: "figures", class: "figures" });
    this.warnings = element("div");
    this.legend = element("span", { class: "legend" });
    this.status = element("span", { id: "status", role: "status" });
    this.tooltip = element("div", { id: "tooltip", hidden: "" });
    this.table = element("section", { id: "top" });

    page.fill(page.main, {}, [
      this.figures, this.warnings,
      element("div", { class: "toolbar" }, this.events, this.groupings,
        element("span", { class: "choice" }, this.directions), this.search, this.resetButton),
      this.graph.frame,
      element("div", { class: "caption" }, this.status, this.legend),
      this.lines.section, this.table,
      element("footer", { class: "dim" }, comments.map((text) => element("div", {}, text))),
      this.tooltip,
    ]);
  }

  fillLegend() {
    const origins = new Set(this.tree.sites.map((site) => site.origin));
    const names = { unknown: "no symbol", label: this.tree.by };
    const keys = this.isDifference
      ? [["less", changeColor(-0.8)], ["same", changeColor(0)], ["more", changeColor(0.8)]]
      : Object.keys(ORIGINS).filter((origin) => origins.has(origin))
        .map((origin) => [names[origin] ?? origin, originColor(origin, 0.5)]);
    this.legend.replaceChildren(...keys.map(([name, color]) =>
      element("span", {}, element("i", { style: `background: ${color}` }), name)));
  }

  // A warning that starts with an event's name is shown only with that event.
  fillWarnings() {
    const others = this.tree.events.filter((each) => each !== this.event);
    const warnings = this.data.warnings
      .filter(({ text }) => !others.some(({ name }) => text.startsWith(`${name}: `)));
    const notes = warnings.filter(({ isNote }) => isNote).map(({ text }) => text);
    const notices = warnings.filter(({ isNote }) => !isNote)
      .map(({ text }) => element("p", { class: "notice" }, text));
    // Folding a single warning would save no room.
    const folded = notices.length > SHOWN_WARNINGS + 1 ? notices.splice(SHOWN_WARNINGS) : [];
    this.warnings.replaceChildren();
    page.fill(this.warnings, {}, [
      notes.length > 0 && element("p", { id: "notes", class: "dim" }, notes.join(" · ")),
      notices,
      folded.length > 0 && element("details", {},
        element("summary", { class: "warn" }, `${folded.length} more warnings`), folded),
    ]);
  }

  amount(value) {
    return amount(value, this.event.unit, this.event.scale);
  }

  change(value, base) {
    const tone = value > base ? "more" : value < base ? "less" : "dim";
    return element("span", { class: tone }, value > base && "+", this.amount(value - base));
  }

  // Choose an event next.
  chooseTree(data = this.data.trees[0]) {
    this.tree = new CallTree(data);
    this.groupings.value = data.by;
    this.focus = -1;
    this.mark();
    this.fillLegend();
  }

  chooseEvent(name) {
    const event = this.tree.events.find((each) => each.name === name) ?? this.tree.events[0];
    this.event = event;
    this.events.value = event.name;
    this.fillWarnings();
    this.tree.measure(event);
    const { value: [value], base: [base], samples: [samples] } = this.tree.total;
    const unit = Object.hasOwn(UNITS, event.unit) || event.unit === "count" ? "" : ` ${event.unit}`;
    const figure = (name, ...text) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, text));
    this.whole = value;
    this.figures.replaceChildren(...[
      figure(event.name, this.amount(value), unit),
      this.isDifference && figure(`in ${this.data.base}`, this.amount(base), unit),
      this.isDifference &&
        figure("change", this.change(value, base), ` (${relativeChange(value, base)})`),
      event.samples && figure("samples", page.number(samples)),
      this.data.durationNs && figure("duration", amount(this.data.durationNs, "nanoseconds")),
    ].filter(Boolean));
    this.setView(this.upward, this.focus);
  }

  setView(upward, focus) {
    Object.assign(this, { upward, focus });
    this.directions.forEach((button, index) =>
      button.setAttribute("aria-pressed", Boolean(index) === upward));
    this.zoomTo(Box.root(this.tree, upward, focus));
  }

  zoomTo(box) {
    this.zoom = box;
    this.rows = this.tree.rank(box.included());
    this.point(null);
    this.lines.show(this.tree.sites[box.site], this.event, this.tree.events, this.whole);
    // The table comes first, as it may bring a scroll bar that narrows the graph.
    this.update();
    this.graph.show(box);
  }

  reset() {
    // The button is about to be disabled, which would drop the focus.
    if (document.activeElement === this.resetButton) this.graph.canvas.focus();
    this.search.value = "";
    this.mark();
    if (this.focus < 0) this.zoomTo(this.zoom.path[0]);
    else this.setView(this.upward, -1);
  }

  mark() {
    const query = this.search.value.trim();
    this.marks = query && findSites(this.tree.sites, query);
  }

  // A name with more letters than there is room for gives up its template arguments.
  title(box, letters = Infinity) {
    const site = this.tree.sites[box.site];
    if (!site) return "all";
    return site.name.length > letters ? site.brief : site.name;
  }

  share(box) {
    return this.isDifference ? relativeChange(box.value, box.base) : percent(box.value, this.whole);
  }

  update() {
    const { zoom, marks } = this;
    const isNarrowed = zoom.site >= 0;
    const parts = [
      isNarrowed && `${this.title(zoom)}: ${this.amount(zoom.value)}, ` +
        `${percent(zoom.value, this.whole, 2)} of all`,
      marks && `Matches are in ${percent(this.tree.matched(marks), this.whole, 2) || "none"} of all`,
      !zoom.width && "No samples",
    ].filter(Boolean);
    this.status.textContent = parts.join(" · ") || (this.isDifference
      ? "Widths add up both profiles. Click a box to zoom."
      : "Click a box to zoom, or a row below to merge all its calls.");
    this.resetButton.disabled = !isNarrowed && !marks;
    this.fillTable(TABLE_ROWS);
    this.remember();
  }

  point(box, x, y) {
    this.tooltip.hidden = !box;
    if (!box) return;
    const site = this.tree.sites[box.site];
    const line = (name, value, note) => element("tr", {}, element("th", {}, name),
      element("td", { class: "number" }, value), element("td", { class: "number dim" }, note));
    const { self } = box;
    const hottest = site && this.lines.hottest(site, this.event);
    this.tooltip.replaceChildren(
      element("strong", { class: "mono" }, this.title(box)),
      element("div", { class: "dim" }, [site?.module, site?.file].filter(Boolean).join(" · ")),
      element("table", {},
        line("Total", this.amount(box.value), percent(box.value, this.whole, 2)),
        self !== null && site && line("Self", this.amount(self), percent(self, this.whole, 2)),
        hottest && line("Hottest line", hottest, "of all calls"),
        this.event.samples && line("Samples", page.number(box.samples)),
        this.isDifference && [
          line("Base", this.amount(box.base)),
          line("Change", this.change(box.value, box.base), relativeChange(box.value, box.base)),
        ]));
    const { offsetWidth: width, offsetHeight: height } = this.tooltip;
    const { clientWidth, clientHeight } = document.documentElement;
    const top = y + 20 + height > clientHeight ? Math.max(0, y - height - 12) : y + 20;
    this.tooltip.style.left = `${scrollX + Math.max(8, Math.min(x + 14, clientWidth - width - 8))}px`;
    this.tooltip.style.top = `${scrollY + top}px`;
  }

  // Each has a key, a title, what it sorts by, and its cells.
  columns() {
    const share = (key, title) => [key, title, (row) => Math.abs(row[key]), (row) => [
      element("td", { class: "number" }, this.amount(row[key])),
      element("td", { class: `number bar ${key}` },
        percent(row[key], this.whole, 2),
        element("span", {},
          element("i", { style: `width: ${percent(Math.abs(row[key]), this.tree.total.width[0])}` }))),
    ]];
    const change = (key, baseKey, title) => [
      `${key}Change`, title, (row) => Math.abs(row[key] - row[baseKey]), (row) => [
        element("td", { class: "number" }, this.change(row[key], row[baseKey])),
        element("td", { class: "number dim" },
          `${this.amount(row[baseKey])} → ${this.amount(row[key])}`),
      ]];
    return this.isDifference
      ? [change("self", "baseSelf", "Self"), change("total", "baseTotal", "Total")]
      : [share("self", "Self"), share("total", "Total")];
  }

  // Whether the table lists the values of the label that groups the graph, or else functions.
  get listsLabels() {
    return this.tree.hasLabels && this.zoom.site < 0 && !this.marks;
  }

  tableRows() {
    const isLabel = (row) => row.site.origin === "label";
    return this.rows
      .filter((row) => this.marks ? this.marks[row.index] : isLabel(row) === Boolean(this.listsLabels))
      .map((row) => isLabel(row) ? { ...row, self: row.total, baseSelf: row.baseTotal } : row);
  }

  // The focus stays on the same button, or on the same row once "Show more" has made way for it.
  fillTable(limit) {
    const buttons = () => [...this.table.querySelectorAll("button")];
    const focused = buttons().indexOf(document.activeElement);
    const columns = this.columns();
    const [, , weigh] = columns.find(([key]) => key === this.order);
    const rows = this.tableRows().sort((a, b) => weigh(b) - weigh(a) || b.total - a.total);
    const heading = ([key, title]) => element("th", {
      colspan: 2, class: "number", "aria-sort": key === this.order && "descending",
    }, element("button", {
      id: `by-${key}`,
      onclick: () => {
        this.order = key;
        this.fillTable(limit);
        this.remember();
      },
    }, title));
    const focusOn = (row) => () => {
      this.setView(this.upward, row.index);
      this.graph.canvas.focus({ preventScroll: true });
      scrollTo(0, 0);
    };
    const line = (row) => element("tr", { onclick: focusOn(row) },
      columns.map(([, , , cells]) => cells(row)),
      element("td", { class: "name", title: `${row.site.name}\n${row.site.file}`.trim() },
        element("button", { class: "mono" },
          row.site.name.length > TABLE_LETTERS ? row.site.brief : row.site.name)),
      element("td", { class: "module dim" }, row.site.module));
    const key = this.tree.hasLabels && !this.listsLabels ? "function" : this.tree.by;

    this.table.replaceChildren();
    page.fill(this.table, {}, [
      element("table", {},
        element("thead", {}, element("tr", {}, columns.map(heading),
          element("th", { class: "name" }, key), element("th", { class: "module" }, "Module"))),
        element("tbody", {}, rows.slice(0, limit).map(line))),
      this.tree.hasWaits && !this.listsLabels && element("p", { class: "dim" },
        "A wait is the Self of the innermost function outside the kernel and the standard libraries."),
      rows.length > limit && element("button", { id: "more", onclick: () => this.fillTable(limit * 4) },
        `Show more of ${page.number(rows.length)}`),
    ]);
    if (focused >= 0) (buttons()[focused] ?? buttons().at(-1)).focus({ preventScroll: true });
  }
}

const flame = new FlamePage(page.data);
