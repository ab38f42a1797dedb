// The flame graph's numbers. Nodes are in depth-first order, so a subtree is a range of them.

class CallTree {
  constructor({ sites, nodeSites, nodeDepths, nodeWaiters, by, hasLabels, events }) {
    Object.assign(this, { by, hasLabels, events });
    this.sites = sites.map(([name, module, file, origin, brief = name]) =>
      ({ name, module, file, origin, brief }));
    this.size = nodeSites.length + 1;
    this.site = new Int32Array(this.size).fill(-1);
    this.site.set(nodeSites, 1);
    this.parent = new Int32Array(this.size);
    this.end = new Int32Array(this.size).fill(this.size);
    // A call that is not within another call of the same site. Only those count in its total.
    this.isOutermost = new Uint8Array(this.size);
    // The node whose Self a node's waits are: the caller in the program that asked for them.
    this.waiter = new Int32Array(this.size);

    const path = [0];
    const open = new Int32Array(this.sites.length);
    for (let node = 1; node < this.size; node++) {
      while (path.length > nodeDepths[node - 1]) {
        const closed = path.pop();
        this.end[closed] = node;
        open[this.site[closed]]--;
      }
      this.parent[node] = path.at(-1);
      this.isOutermost[node] = open[this.site[node]]++ === 0;
      path.push(node);
      this.waiter[node] = path.at(-1 - (nodeWaiters?.[node - 1] ?? 0));
      if (hasLabels && !this.parent[node]) this.sites[this.site[node]].origin = "label";
    }
  }

  // A site as an address holds it: its name, its module, and which of several such it is.
  identify(index) {
    const { name, module } = this.sites[index];
    return { name, module, nth: this.namesakes(name, module).indexOf(index) };
  }

  // The sites of that name; without a module, in any.
  namesakes(name, module) {
    return [...this.sites.keys()].filter((index) =>
      this.sites[index].name === name && (!module || this.sites[index].module === module));
  }

  addUp(self) {
    const total = self.slice();
    for (let node = this.size - 1; node > 0; node--) total[this.parent[node]] += total[node];
    return total;
  }

  // A box is as wide as its value and its base together, so that what has gone still shows.
  measure(event) {
    const column = (values) => {
      const result = new Float64Array(this.size);
      if (values) result.set(values, 1);
      return result;
    };
    const value = column(event.self);
    const base = column(event.base);
    const width = value.map((each, node) => Math.abs(each) + Math.abs(base[node]));
    this.self = { value, base, width, samples: column(event.samples) };
    this.total = Object.fromEntries(
      Object.entries(this.self).map(([name, self]) => [name, this.addUp(self)]));
    this.waited = { value: column(event.waited), base: column(event.baseWaited) };
    this.hasWaits = this.waited.value.some(Boolean);
    this.own = this.moveWaits(value, this.waited.value);
  }

  moveWaits(self, waited) {
    const own = self.slice();
    for (let node = 1; node < this.size; node++) {
      own[node] -= waited[node];
      own[this.waiter[node]] += waited[node];
    }
    return own;
  }

  // Self and total of each site, counting only the nodes that `included` marks.
  rank(included) {
    const rows = this.sites.map((site, index) => ({
      site, index, self: 0, total: 0, baseSelf: 0, baseTotal: 0,
    }));
    for (const [name, selfKey, totalKey] of
      [["value", "self", "total"], ["base", "baseSelf", "baseTotal"]]) {
      const [self, waited] = [this.self[name], this.waited[name]]
        .map((values) => values.map((each, node) => each * included[node]));
      const own = this.moveWaits(self, waited);
      const total = this.addUp(self);
      for (let node = 1; node < this.size; node++) {
        const row = rows[this.site[node]];
        row[selfKey] += own[node];
        if (this.isOutermost[node]) row[totalKey] += total[node];
      }
    }
    return rows.filter((row) => row.self || row.total || row.baseSelf || row.baseTotal);
  }

  // The value of the stacks that hold a marked site.
  matched(marks) {
    let sum = 0;
    for (let node = 1; node < this.size;) {
      const hit = marks[this.site[node]];
      if (hit) sum += this.total.value[node];
      node = hit ? this.end[node] : node + 1;
    }
    return sum;
  }
}

// One rectangle of the graph. It stands for several nodes where calls are merged: `nodes` are
// those that it shows, and `sources` those whose values it holds, which differ going upward.
// Children are worked out when first drawn, so a view costs only what is visible of it.
class Box {
  constructor(view, parent, site) {
    Object.assign(this, { view, parent, site, nodes: [], sources: [], start: 0 });
    Object.assign(this, { value: 0, base: 0, width: 0, samples: 0 });
    this.depth = parent ? parent.depth + 1 : 0;
  }

  // `focus` is a site to put at the root, with all its calls merged, or -1.
  static root(tree, upward, focus) {
    const fromLeaves = upward && focus < 0;
    const view = { tree, upward, fromLeaves, weights: fromLeaves ? tree.self : tree.total };
    const root = new Box(view, null, focus);
    for (let node = 0; node < tree.size; node++) {
      if (fromLeaves || (focus < 0 ? node === 0 : tree.site[node] === focus && tree.isOutermost[node]))
        root.add(node, node);
    }
    return root;
  }

  add(node, source) {
    const { weights } = this.view;
    if (!weights.width[source]) return;
    this.nodes.push(node);
    this.sources.push(source);
    this.value += weights.value[source];
    this.base += weights.base[source];
    this.width += weights.width[source];
    this.samples += weights.samples[source];
  }

  get children() {
    if (this.known) return this.known;
    const { tree, upward, fromLeaves } = this.view;
    const bySite = new Map();
    const add = (node, source) => {
      const site = tree.site[node];
      if (!bySite.has(site)) bySite.set(site, new Box(this.view, this, site));
      bySite.get(site).add(node, source);
    };
    this.nodes.forEach((node, index) => {
      if (!upward) {
        for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) add(child, child);
        return;
      }
      const next = fromLeaves && !this.parent ? node : tree.parent[node];
      if (next) add(next, this.sources[index]);
    });
    this.known = [...bySite.values()].filter((box) => box.width).sort((a, b) => b.width - a.width);
    let start = this.start;
    for (const box of this.known) {
      box.start = start;
      start += box.width;
    }
    return this.known;
  }

  // What fell in the box's own code. Going upward, that is the first site's whole width,
  // unless there are waits, which are not the Self of the leaves.
  get self() {
    const { tree, upward, fromLeaves } = this.view;
    if (upward && this.depth !== (fromLeaves ? 1 : 0)) return null;
    if (fromLeaves && tree.hasWaits) return null;
    return this.nodes.reduce((sum, node) => sum + tree.own[node], 0);
  }

  get path() {
    const boxes = [];
    for (let box = this; box; box = box.parent) boxes.push(box);
    return boxes.reverse();
  }

  // The box that is `depth` deep and covers a place, or undefined.
  descendant(depth, start) {
    let box = this;
    while (box && box.depth < depth)
      box = box.children.find((child) => child.start <= start && start < child.start + child.width);
    return box;
  }

  // Marks the nodes whose own values are within this box.
  included() {
    const { tree, fromLeaves } = this.view;
    const marks = new Uint8Array(tree.size);
    for (const node of this.sources) marks.fill(1, node, fromLeaves ? node + 1 : tree.end[node]);
    return marks;
  }
}
