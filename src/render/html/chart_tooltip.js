
// A chart's values, for a mouse, a finger and the keyboard. One tooltip serves the whole page.
{
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1],
    Home: [-Infinity, 0], End: [Infinity, 0] };
  const tip = page.element("div", { id: "tooltip", role: "tooltip", "aria-live": "polite", hidden: "" });
  let owner = null;

  const hide = () => {
    tip.hidden = true;
    owner?.leave();
    owner = null;
  };

  // Beside a point of the window. A finger would cover what is below it.
  const place = (x, y, isFinger) => {
    tip.style.left = "0";
    const [width, height] = [tip.offsetWidth, tip.offsetHeight];
    const below = isFinger ? y < height + 28 : y + 18 + height < innerHeight;
    tip.style.left = `${scrollX + Math.max(4, Math.min(x + 14, document.body.clientWidth - width - 4))}px`;
    tip.style.top = `${scrollY + y + (below ? 18 : -height - (isFinger ? 28 : 10))}px`;
  };

  // Shows the lines that describe(x, y) gives for a point of the node's SVG, if any. The arrow keys
  // move over `stops`, which is {columns, rows, at(column, row): [x, y]}; by default the middle.
  chart.hover = (node, describe, leave = () => {}, stops = null) => {
    const origin = () => (node.ownerSVGElement ?? node).getBoundingClientRect();
    let [column, row] = [0, 0];

    const show = (x, y, pointerType) => {
      if (owner?.node !== node) hide();
      owner = { node, leave, pointerType };
      const lines = describe(x, y);
      if (!lines) return hide();
      tip.hidden = false;
      tip.replaceChildren(...lines.filter(Boolean).map((line) => page.element("div", {}, line)));
      place(origin().left + x, origin().top + y, pointerType === "touch");
    };
    const point = ({ clientX, clientY, pointerType }) =>
      show(clientX - origin().left, clientY - origin().top, pointerType);
    const step = ([right, down]) => {
      const { x, y, width, height } = node.getBoundingClientRect();
      if (!stops) return show(x + width / 2 - origin().left, y + height / 2 - origin().top);
      column = Math.max(0, Math.min(column + right, stops.columns - 1));
      row = Math.max(0, Math.min(row + down, stops.rows - 1));
      show(...stops.at(column, row));
    };
    const release = () => owner?.node === node && hide();

    page.fill(node, {
      tabindex: 0, "aria-describedby": "tooltip",
      onpointerdown: point, onpointermove: point, onpointercancel: release, onblur: release,
      // A finger leaves whenever it is lifted, and a resting mouse when the page moves under it.
      onpointerleave: ({ pointerType }) =>
        pointerType !== "touch" && pointerType === owner?.pointerType && release(),
      onfocus: () => node.matches(":focus-visible") && step([0, 0]),
      onkeydown(event) {
        if (!stops || !ARROWS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        step(ARROWS[event.key]);
      },
    }, []);
    return node;
  };

  addEventListener("pointerdown", ({ target }) => owner?.node.contains(target) || hide());
  addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  document.body.append(tip);
}
