// The flame graph's source lines: a table for each file of a function.

const SOURCE_COLUMNS = 4;

class SourceLines {
  constructor({ functions, lineEvents, warnings }) {
    this.warnings = warnings;
    this.events = lineEvents;
    this.chosen = functions.filter((each) => each.chosen);
    this.bySite = new Map();
    for (const each of functions) this.bySite.set(SourceLines.key(each), [...this.of(each), each]);
    this.section = page.element("section", { id: "source" });
  }

  static key({ name, module }) {
    return `${module}\0${name}`;
  }

  of(site) {
    return this.bySite.get(SourceLines.key(site)) ?? [];
  }

  // "file:line" of the site's line that has the most of an event; "" if none has any.
  hottest(site, event) {
    const column = this.events.indexOf(event.name);
    let best = { value: 0, place: "" };
    for (const { file, rows } of this.of(site)) {
      for (const { line, values, module } of rows) {
        if (line && module === undefined && values?.[column] > best.value)
          best = { value: values[column], place: `${file.split("/").at(-1)}:${line}` };
      }
    }
    return best.place;
  }

  // A site's lines, or without one those that the page was made to show. `event` comes first.
  show(site, event, events, whole) {
    const others = this.events.filter((name) => name !== event.name)
      .map((name) => events.find((each) => each.name === name));
    const functions = site ? this.of(site) : this.chosen;
    const columns = [event, ...others].slice(0, SOURCE_COLUMNS);
    // The top of the page has only the first event's.
    const warnings = this.warnings
      .filter(({ text }) => columns.slice(1).some(({ name }) => text.startsWith(`${name}: `)));
    this.section.replaceChildren();
    if (!functions.length) return;
    page.fill(this.section, {}, this.events.includes(event.name)
      ? [functions.map((each) => this.listing(each, columns, whole)),
        warnings.map(({ text }) => page.element("p", { class: "notice" }, text))]
      : [page.element("p", { class: "dim" }, `report --source -e ${event.name} shows that event by line.`)]);
  }

  listing({ name, module, file, warning, omitted, chosen, rows }, columns, whole) {
    const { element } = page;
    const number = (index, ...text) =>
      element("td", { class: index > 0 ? "number other" : "number" }, text);
    const line = (row, index) => {
      const callee = row.calls ?? row.inlined;
      const values = columns.map((event) => row.values?.[this.events.indexOf(event.name)]);
      const isCall = callee !== undefined;
      const share = !isCall && values[0] && whole ? values[0] / whole : 0;
      return element("tr", {
        class: [isCall && "dim", row.line > rows[index - 1]?.line + 1 && "gap"].filter(Boolean).join(" "),
        style: share > 0 && `background: rgb(240 146 59 / ${6 + 44 * Math.min(share, 1)}%)`,
      },
      number(0, share ? percent(share, 1) : ""),
      values.map((value, i) => {
        const text = value ? amount(value, columns[i].unit, columns[i].scale) : "";
        return number(i, text && isCall ? `(${text})` : text);
      }),
      element("td", { class: "number dim" }, isCall ? "" : row.line || "?"),
      element("td", { class: "text mono" },
        isCall ? `  ↳ ${row.calls === undefined ? "inlined" : "calls"} ${callee}` : row.text));
    };
    const notes = [
      "Values are for all calls of the function.",
      rows.some((row) => row.module !== undefined) &&
        "Those in parentheses are in called or inlined code, not in the line.",
      omitted && "Small values are left out.",
      !chosen && "report --source FUNCTION adds the text.",
    ];
    return element("article", {},
      element("h2", { class: "mono" }, name),
      element("div", { class: "dim" }, [module, file].filter(Boolean).join(" · ")),
      warning && element("p", { class: "notice" }, warning),
      element("div", { class: "lines" }, element("table", {},
        element("thead", {}, element("tr", {}, element("th", { class: "number" }, "Self"),
          columns.map((event, i) => element("th", { class: i ? "number other" : "number" }, event.name)),
          element("th", { class: "number" }, "Line"), element("th"))),
        element("tbody", {}, rows.map(line)))),
      element("p", { class: "dim" }, notes.filter(Boolean).join(" ")));
  }
}
