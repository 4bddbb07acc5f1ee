// The page of `mxu`: the wavefront that crosses the array.

/**
 * Which tile a cell multiplies by in a cycle, counted from 0, or -1.
 * @param {any} report
 * @param {number} cycle
 * @param {number} skew The cell's row plus its column.
 */
function tileAt({ array: [rows, columns], dataflow, overlap, streamed, tiles }, cycle, skew) {
  const load = dataflow === "os" ? 0 : rows;
  const period = overlap ? Math.max(load, streamed) : load + streamed + rows + columns - 2;
  const since = cycle - load - skew;
  const tile = Math.floor(since / period);
  return since >= 0 && tile < tiles && since % period < streamed ? tile : -1;
}

/** @param {any} report */
function showMxu(report) {
  const [rows, columns] = report.array;
  const frames = report.frames ?? report.scene?.frames;
  const about = `[${report.m}, ${report.k}] × [${report.k}, ${report.n}] on a ${rows}×${columns} array, ${report.dataflow}`;
  showHeading(
    `${report.cycles} cycles, at ${percentText(report.utilization)} utilisation`,
    about,
    true,
  ).append(
    figureRow(
      Object.entries(report.lost_cycles).map(([cause, cycles]) => [
        `cycles lost to ${cause}`,
        String(Math.round(cycles)),
      ]),
    ),
  );
  const caption = remark("");
  const every = Math.ceil(Math.max(rows, columns) / 128);
  let cycle = 0;
  /** @type {Parameters<typeof drawing>[2]} */
  const paint = (pen, width, height) => {
    const [wide, tall] = [
      Math.min(width / columns, 120, Math.max(height / rows, frames ? 120 : 0)),
      height / rows,
    ];
    const [idle, ink, gap] = [themed("rule"), themed("ink"), tall > 8 ? 2 : 0];
    for (let row = 0; row < rows; row += every)
      for (let column = 0; column < columns; column += every) {
        const tile = tileAt(report, cycle, row + column);
        const [x, y] = [(width - wide * columns) / 2 + column * wide, row * tall];
        pen.fillStyle = tile < 0 ? idle : hue(tile % 5, 5);
        pen.fillRect(x, y, wide * every - gap, tall * every - gap);
        const cell = frames?.[cycle][row * columns + column].map((/** @type {number} */ v) =>
          rounded(v ?? NaN),
        );
        const text = cell?.length > 1 ? `${cell[0]}×${cell[1]} → ${cell[2]}` : cell?.[0];
        if (text)
          write(
            pen,
            text,
            [x + wide / 2, y + tall / 2],
            "center",
            tile < 0 ? ink : "#10131a",
            wide - 4,
          );
      }
  };
  const { canvas, repaint } = drawing(
    "The array's busy cells",
    (width) => Math.min(400, 70 * rows, (width * rows) / columns + 40),
    paint,
  );
  /** @param {number} at */
  const show = (at) => {
    cycle = Math.floor(at);
    caption.textContent = `Cycle ${cycle + 1} of ${report.cycles}. Coloured cells are busy, in one colour a tile.`;
    repaint();
  };
  card(
    "The wavefront",
    "",
    canvas,
    player(report.cycles - 1, Math.max(1.5, (rows + columns) / 4), show),
    caption,
  );
  show(0);
  /** @type {any[]} */
  const flows = report.dataflows;
  const cells = flows.map((f) =>
    [
      f.dataflow,
      f.cycles,
      f.sram.left_reads,
      f.sram.right_reads,
      f.sram.result_reads,
      f.sram.result_writes,
    ].map(String),
  );
  card(
    "Dataflows",
    "",
    table(["dataflow", "cycles", "A reads", "B reads", "C reads", "C writes"], cells),
  );
}
