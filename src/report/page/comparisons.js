// The pages of `collective`, `sweep`, `search` and `topology`.

/**
 * @param {string} headline
 * @param {string} about
 * @param {boolean} sound
 */
function showHeading(headline, about, sound) {
  return card("", "", element("h1", sound ? "good" : "bad", headline), remark(about));
}

/** @type {Axis} */
const TIME_AXIS = { title: "modelled time", text: timeText, base: 10 };

/** @param {any} report */
function showCollective(report) {
  /** @type {any[]} */
  const rows = report.rows;
  const timed = rows.filter((row) => row.time_us > 0);
  const names = [...new Set(timed.map((row) => row.algorithm))];
  const about = `${report.dtype} over ${report.axes.join(", ")}, in groups of ${report.group_size}. Times are modelled.`;
  showHeading(`${report.kind} on ${report.topology}`, about, report.status === "ok");
  if (report.deadlock) showHang(report.deadlock, report.scene.slice);
  if (new Set(timed.map((row) => row.bytes)).size > 1) {
    /** @type {Series[]} */
    const series = names.map((name, i) => ({
      name,
      points: timed
        .filter((row) => row.algorithm === name)
        .map((row) => ({ x: row.bytes, y: row.time_us })),
      colour: hue(i, names.length),
      line: true,
      dots: true,
    }));
    series.push({
      name: "lower bound",
      points: timed.map((row) => ({ x: row.bytes, y: row.bound_us })),
      colour: "gray",
      line: true,
    });
    card(
      "Time against size",
      "",
      lineChart({ title: "bytes", text: bytesText, base: 2 }, TIME_AXIS, series),
    );
  } else if (timed.length) {
    const bars = timed.map((row, i) => ({
      name: row.algorithm,
      us: row.time_us,
      colour: hue(i, timed.length),
    }));
    card(
      "Time",
      "",
      barChart([...bars, { name: "lower bound", us: timed[0].bound_us, colour: "gray" }]),
    );
  }
  const { slice, animations } = report.scene;
  if (slice && animations.length) showAnimations(animations, slice);
  const cells = rows.map((r) => [
    bytesText(r.bytes),
    r.algorithm,
    timeText(r.time_us),
    timeText(r.bound_us),
    rounded(r.busbw_gb_s ?? 0),
    r.status,
  ]);
  card(
    "All rows",
    "",
    table(["size", "algorithm", "time", "bound", "busbw GB/s", "status"], cells),
  );
}

/** @param {{ keys: string[], rows: any[], turns: any[] }} report */
function showSweep({ keys, rows, turns }) {
  const heading = showHeading(`A sweep of ${keys.join(" and ")}`, "Times are modelled.", true);
  for (const { text } of turns.slice(0, 8)) heading.append(element("p", "", `It turns ${text}.`));
  const labels = [...new Set(rows.map((row) => row.values[0]))];
  /** @param {any} row */
  const rest = (row) =>
    keys
      .map((key, i) => `${key} ${row.values[i]}`)
      .slice(1)
      .join(", ") || "time";
  const timed = rows.filter((row) => row.time_us > 0);
  const names = [...new Set(timed.map(rest))].slice(0, 16);
  const series = names.map((name, i) => ({
    name,
    points: timed
      .filter((row) => rest(row) === name)
      .map((row) => ({
        x: labels.indexOf(row.values[0]),
        y: row.time_us,
        text: `${name}, bound by ${row.bound_by}`,
      })),
    colour: hue(i, names.length),
    line: true,
    dots: true,
  }));
  if (timed.length)
    card(
      "Time",
      "",
      lineChart({ title: keys[0], text: (i) => labels[i] ?? "", counted: true }, TIME_AXIS, series),
    );
  const cells = rows.map((r) => [
    ...r.values,
    timeText(r.time_us),
    bytesText(r.hbm_peak_bytes),
    r.bound_by ?? "",
    r.error ?? r.status,
  ]);
  card("All rows", "", table([...keys, "time", "HBM", "bound by", "status"], cells));
}

/** @param {any} report */
function showSearch(report) {
  /** @type {any[]} */
  const found = report.candidates;
  const [best] = found;
  const about = `${report.forecast} candidates were forecast, and ${report.timed} timed by the clock.`;
  if (!best) {
    const larger = report.smallest_fitting_slice
      ? ` Something fits on ${report.smallest_fitting_slice}.`
      : "";
    showHeading(
      report.status === "deadlock"
        ? "Every candidate hangs"
        : `Nothing fits, by ${bytesText(report.least_excess_bytes)}`,
      about + larger,
      false,
    );
    return;
  }
  showHeading(
    `${timeText(best.time_us)} modelled${best.gain ? `, ${best.gain.toFixed(2)} times as fast as written` : ""}`,
    about,
    true,
  );
  const bars = found.map((c) => ({
    name: `${c.topology}: ${c.label}`,
    us: c.time_us,
    colour: hue(0, 5),
  }));
  const given =
    report.given.time_us && !found.some((c) => c.label.endsWith("as written"))
      ? [{ name: "as written", us: report.given.time_us, colour: "gray" }]
      : [];
  card("Candidates", "", barChart([...bars, ...given]));
  card("The winner in JAX", "", element("pre", "", report.jax.join("\n")));
  card(
    "All rows",
    "",
    table(
      ["time", "HBM", "bound by", "candidate"],
      found.map((c) => [timeText(c.time_us), bytesText(c.hbm_peak_bytes), c.bound_by, c.label]),
    ),
  );
}

/** @param {any} report */
function showTopology(report) {
  showHeading(report.name, `${report.shape.join("×")}, ${report.wiring}`, true).append(
    figureRow([
      ["chips", String(report.chips)],
      ["diameter", String(report.diameter)],
      ["mean hops", rounded(report.mean_hops)],
      ["bisection", `${rounded(report.bisection.gb_s)} GB/s`],
    ]),
  );
  if (report.scene.slice) showSlice(report.scene.slice, "");
}
