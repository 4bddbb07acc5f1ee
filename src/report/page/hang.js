// A deadlock or race, drawn on the slice.

/**
 * @param {Pen} pen
 * @param {Projection} view
 * @param {number} from
 * @param {number} to
 */
function paintArrow(pen, view, from, to) {
  const [[x0, y0], [x1, y1]] = [0.55, 0.6].map((share) => view.along(from, to, share));
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const size = Math.min(11, 2 + view.radius);
  const [left, right] = [0.5, -0.5].map((turn) => [
    x1 - size * Math.cos(angle + turn),
    y1 - size * Math.sin(angle + turn),
  ]);
  const clear = linkPoints(view, from, to, true).filter(([x, y]) =>
    [from, to].every(
      (end) => Math.hypot(x - view.places[end][0], y - view.places[end][1]) > view.radius,
    ),
  );
  stroke(pen, clear, themed("bad"), size / 4);
  stroke(pen, [left, [x1, y1], right], themed("bad"), size / 4);
}

/**
 * @param {any} hang
 * @param {any} slice
 */
function showHang(hang, slice) {
  /** @type {{ chips: number[], text: string }[]} */
  const blocked = hang.blocked;
  /** @type {number[]} */
  const cycle = hang.cycle;
  const [stuck, absent] = [new Set(blocked.flatMap(({ chips }) => chips)), new Set(hang.absent)];
  const picture =
    slice &&
    sliceDrawing(slice, {
      colour: (chip) => themed(absent.has(chip) ? "warn" : stuck.has(chip) ? "bad" : "faint"),
      links: () => "plain",
      overlay: (pen, view) =>
        cycle.forEach((chip, i) => paintArrow(pen, view, chip, cycle[(i + 1) % cycle.length])),
    });
  if (picture) {
    const keys = legend([
      ["stuck", "var(--bad)"],
      ["never comes", "var(--warn)"],
      ["others", "var(--faint)"],
    ]);
    card(
      "Where it stops",
      "half",
      picture.canvas,
      keys,
      cycle.length ? remark("Each arrow waits for the next.") : null,
    );
  }
  card(
    "Why",
    "half",
    element("p", "", hang.cause),
    element("ul", "", ...blocked.slice(0, 12).map(({ text }) => element("li", "", text))),
    hang.divergence ? element("p", "", hang.divergence) : null,
    sentence("warn", hang.remedy),
  );
}
