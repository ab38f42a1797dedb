// Draws boxes on a canvas, and finds the one under the pointer.
"use strict";

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;
const ROW = IS_TOUCH ? 30 : 21;
const ZOOM_MS = 180;
const NARROWEST = 0.6;

// Hue, how far it turns with the function and with the module, and saturation.
const ORIGINS = {
  program: [30, 26, 0, 88],
  library: [152, 10, 110, 50],
  kernel: [258, 22, 0, 62],
  unknown: [215, 10, 0, 12],
  label: [200, 16, 0, 70],
};

// Both shades are from 0 to 1.
function originColor(origin, shade, moduleShade = 0.5) {
  const [hue, spread, moduleSpread, saturation] = ORIGINS[origin];
  const turned = hue + (shade - 0.5) * spread + (moduleShade - 0.5) * moduleSpread;
  return page.isDark()
    ? `hsl(${turned} ${saturation * 0.62}% ${31 + shade * 6}%)`
    : `hsl(${turned} ${saturation}% ${74 + shade * 6}%)`;
}

// From -1 (gone) through 0 (unchanged) to 1 (new).
function changeColor(change) {
  const strength = Math.abs(change) ** 0.8;
  const hue = change > 0 ? 4 : 212;
  return page.isDark()
    ? `hsl(${hue} ${strength * 66}% ${25 + strength * 17}%)`
    : `hsl(${hue} ${strength * 90}% ${89 - strength * 22}%)`;
}

function shadeOf(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
  return (hash * 0.618034) % 1;
}

// Where a name is too long, its end says more than its package or namespace.
function fitName(name, letters) {
  if (name.length <= letters) return name;
  const head = name.slice(0, 500).split(/[<( ]/)[0];
  const starts = [...head.matchAll(/(?:::|\/|\.(?=[A-Z(]))/g)]
    .map((match) => match.index + match[0].length);
  const start = [0, ...starts].find((each) => head.length - each < letters) ?? starts.at(-1) ?? 0;
  const rest = start ? `…${name.slice(start)}` : name;
  return rest.length > letters ? `${rest.slice(0, letters - 1)}…` : rest;
}

class FlameGraph {
  // `owner` has: title(box, letters), share(box), isDifference, marks, zoomTo(box) and
  // point(box, x, y).
  constructor(owner) {
    this.owner = owner;
    this.canvas = page.element("canvas", {
      id: "graph", tabindex: 0, role: "img",
      "aria-label": "Flame graph. Arrow keys move, Enter zooms and Escape resets.",
      onmousemove: (event) => {
        this.followsKeys = false;
        this.select(this.boxAt(event), event.clientX, event.clientY);
      },
      // A resting mouse leaves too, when the page moves under it.
      onmouseleave: () => this.followsKeys || this.select(null),
      onblur: () => this.select(null),
      onclick: (event) => this.click(this.boxAt(event)),
      onkeydown: (event) => this.key(event),
    });
    // The canvas is only as high as its window, however deep the stacks are.
    this.content = page.element("div", {}, this.canvas);
    this.frame = page.element("div", { class: "graph", onscroll: () => this.draw() }, this.content);
    this.rows = [];
    addEventListener("resize", () => this.layOut());
    addEventListener("themechange", () => this.draw());
  }

  show(zoom) {
    const moves = zoom.view === this.zoom?.view && !matchMedia("(prefers-reduced-motion)").matches;
    const from = this.range;
    const to = [zoom.start, zoom.width || 1];
    const began = performance.now();
    this.zoom = zoom;
    this.root = zoom.path[0];
    this.selected = null;
    const step = () => {
      if (this.zoom !== zoom) return;
      const done = moves ? Math.min(1, (performance.now() - began) / ZOOM_MS) : 1;
      const eased = 1 - (1 - done) ** 3;
      this.range = done < 1 ? to.map((end, i) => from[i] + (end - from[i]) * eased) : to;
      this.layOut();
      if (done < 1) requestAnimationFrame(step);
    };
    step();
    this.reveal(zoom);
  }

  reveal(box) {
    const top = box.depth * ROW;
    const { scrollTop, clientHeight } = this.frame;
    if (top < scrollTop || top + 3 * ROW > scrollTop + clientHeight)
      this.frame.scrollTop = top - clientHeight / 3;
  }

  layOut() {
    const width = this.frame.clientWidth;
    const [start, span] = this.range;
    const scale = width / span;
    this.rows = [];
    for (let level = [this.root]; level.length;) {
      const row = [];
      const next = [];
      for (const box of level) {
        const left = Math.max(0, (box.start - start) * scale);
        const right = Math.min(width, (box.start + box.width - start) * scale);
        if (right - left < NARROWEST) continue;
        row.push({ box, left, right });
        for (const child of box.children) {
          if (child.width * scale < NARROWEST) break;
          next.push(child);
        }
      }
      if (row.length) this.rows.push(row);
      level = next;
    }
    // The frame keeps the whole graph's height, so that the table does not jump on a zoom.
    if (this.zoom === this.root) this.fullDepth = this.rows.length;
    this.content.style.height = `${Math.max(this.rows.length, this.fullDepth ?? 0, 4) * ROW}px`;
    if (this.frame.clientWidth !== width && !this.isRefitting) {
      this.isRefitting = true; // A scroll bar came or went.
      this.layOut();
      this.isRefitting = false;
    }
    this.draw();
  }

  color(box) {
    const { owner } = this;
    const site = box.view.tree.sites[box.site];
    if (site && owner.marks)
      return owner.marks[box.site] ? this.palette.found : this.palette.faded;
    if (owner.isDifference || box.value < 0)
      return changeColor((box.value - box.base) / Math.max(Math.abs(box.value), Math.abs(box.base), 1));
    if (!site) return this.palette.root;
    site.shades ??= [shadeOf(site.name), shadeOf(site.module)];
    return originColor(site.origin, ...site.shades);
  }

  label(context, box, left, width, top) {
    const fitting = Math.floor((width - 10) / this.letterWidth);
    if (fitting < 3) return;
    const title = this.owner.title(box, fitting);
    const share = this.owner.share(box);
    context.save();
    context.beginPath();
    context.rect(left, top, width - 3, ROW);
    context.clip();
    context.fillStyle = this.palette.text;
    context.fillText(fitName(title, fitting), left + 5, top + ROW / 2);
    if (title.length + share.length + 2 <= fitting) {
      context.globalAlpha *= 0.68;
      context.fillText(share, left + width - 6 - share.length * this.letterWidth, top + ROW / 2);
    }
    context.restore();
  }

  draw() {
    const { clientWidth, clientHeight, scrollTop } = this.frame;
    const context = this.canvas.getContext("2d");
    this.canvas.style.height = `${clientHeight}px`;
    this.canvas.width = clientWidth * devicePixelRatio;
    this.canvas.height = clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${page.color("mono")}`;
    context.textBaseline = "middle";
    this.letterWidth = context.measureText("m").width;
    this.palette = Object.fromEntries(
      ["text", "found", "faded", "root"].map((name) => [name, page.color(name)]));

    const first = Math.floor(scrollTop / ROW);
    for (const row of this.rows.slice(first, first + Math.ceil(clientHeight / ROW) + 1)) {
      for (const { box, left, right } of row) {
        const top = box.depth * ROW - scrollTop;
        const width = right - left > 2 ? right - left - 1 : right - left;
        context.globalAlpha = box.depth < this.zoom.depth ? 0.5 : 1;
        context.fillStyle = this.color(box);
        context.beginPath();
        context.roundRect(left, top, width, ROW - 1, width > 8 ? 3 : 0);
        context.fill();
        if (box === this.selected) {
          context.strokeStyle = this.palette.text;
          context.strokeRect(left + 0.5, top + 0.5, Math.max(width - 1, 0), ROW - 2);
        }
        this.label(context, box, left, width, top);
      }
    }
  }

  boxAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.frame.scrollTop) / ROW)] ?? [];
    return row.find(({ left, right }) => offsetX >= left && offsetX < right)?.box ?? null;
  }

  select(box, x, y) {
    this.owner.point(box, x, y);
    if (box === this.selected) return;
    this.selected = box;
    this.canvas.style.cursor = box ? "pointer" : "";
    this.draw();
  }

  click(box) {
    if (box) this.owner.zoomTo(box === this.zoom ? box.parent ?? box : box);
  }

  key(event) {
    const box = this.selected ?? this.zoom;
    const row = this.rows[box.depth] ?? [];
    const index = row.findIndex((each) => each.box === box);
    const moves = {
      ArrowUp: box.parent,
      ArrowDown: this.rows[box.depth + 1]?.find((each) => each.box.parent === box)?.box,
      ArrowLeft: row[index - 1]?.box,
      ArrowRight: row[index + 1]?.box,
    };
    if (!(event.key in moves || event.key === "Enter") || !this.rows.length) return;
    event.preventDefault();
    this.followsKeys = true;
    if (event.key === "Enter") this.click(box);
    const next = moves[event.key] ?? box;
    this.reveal(next);
    const { x, y } = this.canvas.getBoundingClientRect();
    const place = this.rows[next.depth]?.find((each) => each.box === next);
    this.select(next, x + (place?.left ?? 0), y + (next.depth + 0.5) * ROW - this.frame.scrollTop);
  }
}
