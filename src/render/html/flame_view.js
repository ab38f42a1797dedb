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

// A regular expression, or plain text where it is not one, as with "operator[".
function matcher(query) {
  const plain = (text) => text.toLowerCase().includes(query.toLowerCase());
  try {
    const pattern = new RegExp(query, "i");
    return (text) => plain(text) || pattern.test(text);
  } catch {
    return plain;
  }
}

class FlamePage {
  constructor(data) {
    this.data = data;
    this.tree = new CallTree(data);
    this.graph = new FlameGraph(this);
    this.isDifference = data.base !== null;
    this.upward = page.setting("view") === "callers";
    this.focus = this.tree.sites.findIndex((site) => site.name === page.setting("focus"));
    this.order = this.isDifference ? "selfChange" : "self";
    this.build();
    this.search.value = page.setting("search");
    this.mark();
    this.chooseEvent(data.events.find((each) => each.name === page.setting("event")));
    addEventListener("keydown", (event) => event.key === "Escape" && this.reset());
  }

  build() {
    const { events, warnings, comments } = this.data;
    const direction = (id, upward, text, title) => element("button", {
      id, title, onclick: () => this.setView(upward, this.focus),
    }, text);
    const notices = warnings.map((text) => element("p", { class: "notice" }, text));

    this.events = element("select", {
      id: "event", "aria-label": "Event", hidden: events.length < 2 && "",
      onchange: () => this.chooseEvent(events[this.events.selectedIndex]),
    }, events.map(({ name }) => element("option", { value: name }, name)));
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
    this.status = element("span", { id: "status", role: "status" });
    this.tooltip = element("div", { id: "tooltip", hidden: "" });
    this.table = element("section", { id: "top" });

    page.fill(page.main, {}, [
      this.figures, notices.slice(0, SHOWN_WARNINGS),
      notices.length > SHOWN_WARNINGS && element("details", {},
        element("summary", { class: "warn" }, `${notices.length - SHOWN_WARNINGS} more warnings`),
        notices.slice(SHOWN_WARNINGS)),
      element("div", { class: "toolbar" }, this.events,
        element("span", { class: "choice" }, this.directions), this.search, this.resetButton),
      this.graph.frame,
      element("div", { class: "caption" }, this.status, this.legend()),
      this.table,
      element("footer", { class: "dim" }, comments.map((text) => element("div", {}, text))),
      this.tooltip,
    ]);
  }

  legend() {
    const legend = element("span", { class: "legend" });
    const origins = new Set(this.tree.sites.map((site) => site.origin));
    const fill = () => {
      const keys = this.isDifference
        ? [["less", changeColor(-0.8)], ["same", changeColor(0)], ["more", changeColor(0.8)]]
        : Object.keys(ORIGINS).filter((origin) => origins.has(origin))
          .map((origin) => [origin === "unknown" ? "no symbol" : origin, originColor(origin, 0.5)]);
      legend.replaceChildren(...keys.map(([name, color]) =>
        element("span", {}, element("i", { style: `background: ${color}` }), name)));
    };
    addEventListener("themechange", fill);
    fill();
    return legend;
  }

  amount(value) {
    return amount(value, this.event.unit, this.event.scale);
  }

  change(value, base) {
    const tone = value > base ? "more" : value < base ? "less" : "dim";
    return element("span", { class: tone }, value > base && "+", this.amount(value - base));
  }

  chooseEvent(event = this.data.events[0]) {
    this.event = event;
    this.events.selectedIndex = this.data.events.indexOf(event);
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
    // The table comes first, as it may bring a scroll bar that narrows the graph.
    this.update();
    this.graph.show(box);
  }

  reset() {
    this.search.value = "";
    this.mark();
    if (this.focus < 0) this.zoomTo(this.zoom.path[0]);
    else this.setView(this.upward, -1);
  }

  mark() {
    const matches = matcher(this.search.value);
    this.marks = this.search.value &&
      Uint8Array.from(this.tree.sites, (site) => matches(site.name) || matches(site.module));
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
    page.remember({
      event: this.event !== this.data.events[0] && this.event.name,
      view: this.upward && "callers",
      focus: this.tree.sites[this.focus]?.name,
      search: this.search.value,
    });
  }

  point(box, x, y) {
    this.tooltip.hidden = !box;
    if (!box) return;
    const site = this.tree.sites[box.site];
    const line = (name, value, note) => element("tr", {}, element("th", {}, name),
      element("td", { class: "number" }, value), element("td", { class: "number dim" }, note));
    const { self } = box;
    this.tooltip.replaceChildren(
      element("strong", { class: "mono" }, this.title(box)),
      element("div", { class: "dim" }, [site?.module, site?.file].filter(Boolean).join(" · ")),
      element("table", {},
        line("Total", this.amount(box.value), percent(box.value, this.whole, 2)),
        self !== null && site && line("Self", this.amount(self), percent(self, this.whole, 2)),
        this.event.samples && line("Samples", page.number(box.samples)),
        this.isDifference && [
          line("Base", this.amount(box.base)),
          line("Change", this.change(box.value, box.base), relativeChange(box.value, box.base)),
        ]));
    const { offsetWidth: width, offsetHeight: height } = this.tooltip;
    const { clientWidth, clientHeight } = document.documentElement;
    this.tooltip.style.left = `${Math.max(8, Math.min(x + 14, clientWidth - width - 8))}px`;
    this.tooltip.style.top = `${y + 20 + height > clientHeight ? Math.max(0, y - height - 12) : y + 20}px`;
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

  fillTable(limit) {
    const columns = this.columns();
    const [, , weigh] = columns.find(([key]) => key === this.order);
    const rows = this.rows.filter((row) => !this.marks || this.marks[row.index])
      .sort((a, b) => weigh(b) - weigh(a) || b.total - a.total);
    const heading = ([key, title]) => element("th", {
      colspan: 2, class: "number", "aria-sort": key === this.order && "descending",
    }, element("button", {
      id: `by-${key}`,
      onclick: () => {
        this.order = key;
        this.fillTable(limit);
      },
    }, title));
    const focusOn = (row) => () => {
      this.setView(this.upward, row.index);
      scrollTo(0, 0);
    };
    const line = (row) => element("tr", { onclick: focusOn(row) },
      columns.map(([, , , cells]) => cells(row)),
      element("td", { class: "name", title: `${row.site.name}\n${row.site.file}`.trim() },
        element("button", { class: "mono" },
          row.site.name.length > TABLE_LETTERS ? row.site.brief : row.site.name)),
      element("td", { class: "module dim" }, row.site.module));

    this.table.replaceChildren();
    page.fill(this.table, {}, [
      element("table", {},
        element("thead", {}, element("tr", {}, columns.map(heading),
          element("th", { class: "name" }, this.data.key), element("th", { class: "module" }, "Module"))),
        element("tbody", {}, rows.slice(0, limit).map(line))),
      rows.length > limit && element("button", { id: "more", onclick: () => this.fillTable(limit * 4) },
        `Show more of ${page.number(rows.length)}`),
    ]);
  }
}

const flame = new FlamePage(page.data);
