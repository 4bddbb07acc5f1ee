// A collective, step by step: chunks on the links, and what each chip holds.

/**
 * @param {any} explain
 * @param {() => number} step
 */
function holdingsDrawing(explain, step) {
  /** @type {number[]} */
  const chips = explain.chips;
  const count = explain.chunks.length;
  const rowHeight = Math.min(64, 400 / chips.length);
  /** @type {Parameters<typeof drawing>[2]} */
  const paint = (pen, width, _, hints) => {
    const columnWidth = (width - 56) / Math.max(count, 1);
    for (const [member, chip] of chips.entries()) {
      const y = member * rowHeight;
      if (member % Math.ceil(13 / rowHeight) === 0)
        write(pen, `chip ${chip}`, [0, y + Math.max(6, rowHeight / 2)], "left", themed("faint"));
      /** @type {number[]} */
      const holdings = explain.steps[step()].holdings[member];
      for (const [chunk, held] of holdings.entries()) {
        const box = {
          x: 56 + chunk * columnWidth,
          y,
          width: columnWidth - (columnWidth > 4 ? 1 : 0),
          height: rowHeight - 1,
        };
        pen.globalAlpha = held ? 0.25 + (0.75 * held) / explain.complete : 0.15;
        pen.fillStyle = held ? hue(chunk, count) : "gray";
        pen.fillRect(box.x, box.y, box.width, box.height);
        hints.push({
          ...box,
          text: `chip ${chip}, chunk ${chunk}: ${held} of ${explain.complete}`,
        });
      }
      pen.globalAlpha = 1;
    }
  };
  return drawing("The chunks that each chip holds", () => rowHeight * chips.length + 8, paint);
}

/**
 * @param {Pen} pen
 * @param {Projection} view
 * @param {any} explain
 * @param {number} at
 */
function paintMessages(pen, view, explain, at) {
  const share = at % 1;
  for (const { route, chunks, lane } of explain.steps[Math.floor(at) + 1]?.messages ?? []) {
    if (route.length < 2) continue;
    const travelled = (0.18 + 0.64 * share) * (route.length - 1);
    const hop = Math.floor(travelled);
    const [x, y] = view.along(route[hop], route[hop + 1], travelled - hop);
    const side = Math.max(4, view.radius * 0.6);
    const shift = (lane % 3) * 2;
    pen.fillStyle = chunks.length ? hue(chunks[0], explain.chunks.length) : themed("ink");
    pen.fillRect(x - side / 2 + shift, y - side / 2 + shift, side, side);
  }
}

/**
 * @param {{ title: string, explain: any }[]} animations
 * @param {any} slice
 */
function showAnimations(animations, slice) {
  const [stage, shelf] = [element("div", ""), element("div", "")];
  /** @param {number} index */
  const open = (index) => {
    const { explain } = animations[index];
    const last = explain.steps.length - 1;
    const members = new Set(explain.chips);
    const caption = remark("");
    let now = 0;
    const picture = sliceDrawing(slice, {
      colour: (chip) => themed(members.has(chip) ? "accent" : "rule"),
      links: () => "plain",
      overlay: (pen, view) => paintMessages(pen, view, explain, now),
    });
    const holdings = holdingsDrawing(explain, () => Math.floor(now));
    /** @param {number} at */
    const show = (at) => {
      now = at;
      caption.textContent = `${explain.algorithm}: ${Math.floor(at)} of ${last} steps done. One group is shown.`;
      picture.repaint();
      holdings.repaint();
    };
    stage.replaceChildren(picture.canvas, player(last, Math.max(0.7, last / 20), show), caption);
    shelf.replaceChildren(holdings.canvas);
    show(0);
  };
  const choice = chooser(
    "Show",
    animations.map(({ title }) => title),
    open,
  );
  card("A collective, step by step", "half", element("div", "row", choice), stage);
  card(
    "What each chip holds",
    "half",
    remark("A column is a chunk. A pale one is a part of a sum, or of an exchange."),
    shelf,
  );
  open(0);
}
