// Line and bar charts.

/** @typedef {{ x: number, y: number, text?: string }} Point */
/** @typedef {{ name: string, points: Point[], colour: string, line?: boolean, dots?: boolean }} Series */
/** @typedef {{ title: string, text: (value: number) => string, base?: number, counted?: boolean }} Axis */

/**
 * With a base, the axis is logarithmic.
 * @param {Axis} axis
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function scaleOf({ base, counted }, values, from, to) {
  /** @param {number} value */
  const depth = (value) => (base ? Math.log(value) / Math.log(base) : value);
  const depths = values.map(depth).filter(Number.isFinite);
  const low = base ? Math.floor(depths.reduce((a, b) => Math.min(a, b), Infinity) + 1e-9) : 0;
  const top = depths.reduce((a, b) => Math.max(a, b), low);
  const high = (base ? Math.ceil(top - 1e-9) : top) || 1;
  const span = high - low || 1;
  const count = Math.max(2, Math.floor(Math.abs(to - from) / 75));
  const gap = base || counted ? Math.ceil(span / count) : span / count;
  const ticks = [];
  for (let at = low; at <= high + 1e-9 * span; at += gap) ticks.push(base ? base ** at : at);
  /** @param {number} value */
  const place = (value) => from + ((to - from) * (depth(value) - low)) / span;
  return { place, ticks };
}

/**
 * @param {Axis} across
 * @param {Axis} up
 * @param {Series[]} series
 */
function lineChart(across, up, series) {
  const all = series.flatMap(({ points }) => points);
  /** @type {Parameters<typeof drawing>[2]} */
  const paint = (pen, width, height, hints) => {
    const [left, right, top, bottom] = [66, width - 30, 26, height - 42];
    const x = scaleOf(
      across,
      all.map((point) => point.x),
      left,
      right,
    );
    const y = scaleOf(
      up,
      all.map((point) => point.y),
      bottom,
      top,
    );
    const faint = themed("faint");
    for (const tick of y.ticks) {
      stroke(
        pen,
        [
          [left, y.place(tick)],
          [right, y.place(tick)],
        ],
        themed("rule"),
        1,
      );
      write(pen, up.text(tick), [left - 6, y.place(tick)], "right", faint);
    }
    for (const tick of x.ticks)
      write(pen, across.text(tick), [x.place(tick), bottom + 14], "center", faint, 90);
    write(pen, up.title, [0, 8], "left", faint);
    write(pen, across.title, [(left + right) / 2, height - 8], "center", faint);
    for (const { name, points, colour, line, dots } of series) {
      const places = points.map((point) => [x.place(point.x), y.place(point.y)]);
      if (line) stroke(pen, places, colour, 2);
      for (const [i, [px, py]] of dots ? places.entries() : []) {
        const text = `${points[i].text ?? name}: ${across.text(points[i].x)}, ${up.text(points[i].y)}`;
        dot(pen, [px, py], 3.5, colour);
        hints.push({ x: px - 5, y: py - 5, width: 10, height: 10, text });
      }
    }
  };
  const { canvas } = drawing(`${up.title} against ${across.title}`, () => 300, paint);
  return element("div", "", canvas, legend(series.slice(0, 16).map((s) => [s.name, s.colour])));
}

/** @param {{ name: string, us: number, colour: string }[]} bars */
function barChart(bars) {
  const longest = Math.max(...bars.map(({ us }) => us));
  /** @type {Parameters<typeof drawing>[2]} */
  const paint = (pen, width) => {
    for (const [i, { name, us, colour }] of bars.entries()) {
      const length = Math.max(1, ((width - 70) * us) / longest);
      write(pen, name, [0, 38 * i + 9], "left", themed("ink"), width);
      Object.assign(pen, { fillStyle: colour }).fillRect(0, 38 * i + 19, length, 12);
      write(pen, timeText(us), [length + 6, 38 * i + 25], "left", themed("faint"));
    }
  };
  return drawing("Modelled times", () => 38 * bars.length, paint).canvas;
}
