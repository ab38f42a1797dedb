// What charts are built from. A value's trust is "counted", "estimated" or "missing".
"use strict";

const chart = {
  trust(status) {
    if (status === "counted") return "counted";
    return ["scaled", "simulated", "partial"].includes(status) ? "estimated" : "missing";
  },

  // The style attribute that gives the marks inside an element the nth colour.
  color: (index) => `--color: var(--c${index % 6})`,

  // Three digits: 1.23M, or 12.3 ms if the unit is "ns". Other units are left to the caller.
  short(value, unit = "") {
    const steps = unit === "ns" ? [" ns", " µs", " ms", " s"] : ["", "k", "M", "G", "T", "P", "E"];
    let step = 0;
    for (; Math.abs(value) >= 999.5 && step + 1 < steps.length; step++) value /= 1000;
    return value ? `${Number(value.toPrecision(3))}${steps[step]}` : "0";
  },

  // About `count` round numbers, from at most `low` to at least `high`.
  ticks(low, high, count = 4) {
    const rough = (high - low || Math.abs(high) || count) / count;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
    const first = Math.floor(low / step + 1e-9);
    const length = Math.max(2, Math.ceil(high / step - 1e-9) - first + 1);
    if (!Number.isFinite(length)) return [low, high];
    return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)));
  },

  // The values that a scale must hold. Those of brief intervals are noisy, and count only if the
  // others are all zero.
  forScale(items) {
    const known = items.filter((item) => item.trust !== "missing");
    const usual = known.filter((item) => !item.isBrief);
    return (usual.some((item) => item.value) ? usual : known).map((item) => item.value);
  },

  // The function that takes low..high to from..to.
  scale: (low, high, from, to) => (value) => from + (to - from) * (value - low) / (high - low || 1),

  // An element of that height, which draw(width) fills with SVG nodes whenever its width changes.
  canvas(height, label, draw) {
    const node = page.element("div", { class: "chart", style: `height: ${height}px` });
    const focusable = () => [...node.querySelectorAll("[tabindex]")];
    let drawn = 0;
    new ResizeObserver(() => {
      const width = node.clientWidth;
      if (!width || width === drawn) return;
      const focused = focusable().indexOf(document.activeElement);
      drawn = width;
      node.replaceChildren(page.svg("svg", { width, height, role: "group", "aria-label": label },
        draw(width)));
      focusable()[focused]?.focus({ preventScroll: true });
    }).observe(node);
    return node;
  },

  // Grid lines and labels. `place` is a scale, and the lines run from `from` to `to`.
  axisX: (ticks, place, from, to, format) => ticks.map((tick) => [
    page.svg("line", { class: "grid", x1: place(tick), x2: place(tick), y1: from, y2: to }),
    page.svg("text", { x: place(tick), y: to + 14, "text-anchor": "middle" }, format(tick)),
  ]),

  axisY: (ticks, place, from, to, format) => ticks.map((tick) => [
    page.svg("line", { class: "grid", x1: from, x2: to, y1: place(tick), y2: place(tick) }),
    page.svg("text", { x: from - 6, y: place(tick) + 4, "text-anchor": "end" }, format(tick)),
  ]),

  // A rectangle {x, y, width, height} that shows its trust. `look` has more attributes.
  box: (shape, trust, look = {}) => [
    page.svg("rect", { ...shape, ...(trust === "missing" ? { class: "missing" } : { class: "mark", ...look }) }),
    trust === "estimated" && page.svg("rect", { ...shape, class: "hatch" }),
  ],

  card: (title, aside, ...content) => page.element("figure", { class: "card" },
    page.element("figcaption", {}, page.element("b", {}, title),
      page.element("span", { class: "dim" }, aside)), content),

  // Large figures, from pairs of name and text.
  figures: (pairs) => page.element("dl", { class: "figures" }, pairs.map(([name, text]) =>
    page.element("div", {}, page.element("dt", {}, name), page.element("dd", {}, text)))),

  // Entries are {name, color, trust}; the last two are optional.
  legend: (entries) => page.element("div", { class: "legend" }, entries.map((entry) =>
    page.element("span", { class: "chart", style: chart.color(entry.color ?? 0) },
      page.svg("svg", { width: 13, height: 13 }, chart.box({ width: 13, height: 13 }, entry.trust)),
      entry.name))),

  // A label's width in pixels, and as much of it as fits in a width.
  ruler: document.createElement("canvas").getContext("2d"),
  widthOf: (text) => chart.ruler.measureText(text).width,

  fit(text, width) {
    let length = Math.min(text.length, Math.ceil(width / 3));
    while (length > 1 && chart.widthOf(chart.cut(text, length)) > width) length--;
    return chart.cut(text, length);
  },

  cut: (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text),
};

{
  chart.ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const stripes = "M-1 1l2-2M0 6l6-6M5 7l2-2";
  const pattern = (id, d) => page.svg("pattern",
    { id, width: 6, height: 6, patternUnits: "userSpaceOnUse" }, page.svg("path", { d }));
  document.body.append(page.svg("svg", { id: "patterns", "aria-hidden": "true" },
    pattern("hatch", stripes), pattern("hatch-area", stripes),
    pattern("missing", "M1.5 1.5l3 3m0-3l-3 3")));
}
