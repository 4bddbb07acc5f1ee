// The page of `run` and `estimate`.

/** @param {any} report */
function showVerdict(report) {
  /** @type {Record<string, string>} */
  const headlines = {
    ok: `${timeText(report.time_us)} modelled, bound by ${report.bound_by}`,
    out_of_memory: `Out of HBM, by ${bytesText(report.hbm.peak_bytes - report.hbm.capacity_bytes)} a device`,
    deadlock: `Deadlock at ${timeText(report.time_us)} of modelled time`,
    race: "A race, which this timing may hide",
    mismatch: `Wrong values, first in ${report.mismatch?.step}`,
  };
  const hang = report.deadlock ?? report.race;
  const mesh = Object.entries(report.mesh)
    .map(([name, size]) => `${name} ${size}`)
    .join(" × ");
  /** @type {[string, string][]} */
  const figures = [
    ["lower bound", hang ? "" : timeText(report.bound_us)],
    ["exposed communication", hang ? "" : timeText(report.exposed_communication_us)],
    ["model FLOPs utilisation", percentText(report.mxu.model_flops_utilization)],
    [`of ${bytesText(report.hbm.capacity_bytes)} HBM`, bytesText(report.hbm.peak_bytes)],
    ["values", report.verified ? "checked" : ""],
  ];
  /** @type {(notes: any[], classes: string) => Node[]} */
  const listed = (notes, classes) =>
    notes
      .slice(0, 10)
      .map(({ where, text }) => sentence(classes, where ? `${where}: ${text}` : text));
  card(
    "",
    "",
    element("h1", report.status === "ok" ? "good" : "bad", headlines[report.status]),
    remark(
      `${report.job} on ${report.topology}, mesh ${mesh}, placement ${report.placement}, planner ${report.planner}`,
    ),
    figureRow(figures.filter(([, value]) => value)),
    .../** @type {string[]} */ (hang && !report.advice.length ? [hang.remedy] : report.advice).map(
      (text) => sentence("warn", `Advice: ${text}`),
    ),
    ...listed(report.warnings, "warn"),
    ...listed(report.notes, "faint"),
  );
}

/** @param {any} report */
function showMemory({ hbm, scene, time_us }) {
  /** @type {number[][]} */
  const samples = scene.hbm;
  const points = samples.flatMap(([x, y], i) => [
    { x, y },
    { x: samples[i + 1]?.[0] ?? time_us, y },
  ]);
  /** @type {Series[]} */
  const series = [{ name: "live buffers", points, colour: hue(0, 5), line: true }];
  if (hbm.peak_bytes > hbm.capacity_bytes / 4)
    series.push({
      name: "capacity",
      points: [0, time_us].map((x) => ({ x, y: hbm.capacity_bytes })),
      colour: hue(2, 5),
      line: true,
    });
  const chart = lineChart(
    { title: "modelled time", text: timeText },
    { title: "on the fullest device", text: bytesText },
    series,
  );
  /** @type {any[]} */
  const largest = hbm.largest;
  const rows = largest.map((b) => [
    b.name,
    `${b.count} × ${bytesText(b.padded_bytes)}`,
    b.shape ? `${b.dtype} [${b.shape.join(", ")}]` : "",
  ]);
  card(
    "HBM",
    "half",
    time_us > 0 ? chart : null,
    table([`at its peak, in ${hbm.peak_step}`, "size", "shard"], rows),
  );
}

/** @param {any} report */
function showRoofline(report) {
  /** @type {any[]} */
  const ops = report.steps.filter((/** @type {any} */ step) => step.intensity > 0);
  if (ops.length === 0) return;
  const points = ops.map((op) => ({
    x: op.intensity,
    y: op.flops / op.time_us / 1e6,
    text: `${op.op} ${op.name}`,
  }));
  const peak = ops.reduce((most, op) => Math.max(most, op.peak_tflops), 0);
  const ridge = (1000 * peak) / report.mxu.hbm_gb_s;
  const reach = [ridge / 10, ridge * 10, ...points.map(({ x }) => x)].sort((a, b) => a - b);
  const roof = [reach[0], ridge, reach[reach.length - 1]].map((x) => ({
    x,
    y: Math.min(peak, (x * peak) / ridge),
  }));
  const chart = lineChart(
    { title: "FLOPs a byte of HBM", text: rounded, base: 10 },
    { title: "TFLOP/s", text: rounded, base: 10 },
    [
      { name: "the chip's roof", points: roof, colour: "gray", line: true },
      { name: "ops (point at one for its name)", points, colour: hue(0, 5), dots: true },
    ],
  );
  card("Roofline", "half", chart);
}

/** @param {{ steps: any[], collectives: any[], alignment: any[] }} report */
function showTables({ steps, collectives, alignment }) {
  const axes = alignment.map((a) =>
    [
      a.axis,
      a.size,
      a.physical_axes.join(", "),
      a.tiers.join(", "),
      a.max_hops,
      a.ring_closes ? "closes" : `open: ${a.closing_hops} hops back`,
      a.busiest_link_flows,
    ].map(String),
  );
  card(
    "Mesh axes",
    "",
    table(["axis", "size", "lies along", "links", "hops apart", "ring", "flows on a link"], axes),
  );
  const local = steps
    .filter((step) => step.time_us > 0)
    .map((s) => [
      `${s.op} ${s.name}`,
      timeText(s.time_us),
      bytesText(s.hbm_bytes),
      percentText(s.mxu_utilization),
      s.bound_by,
      s.where,
    ]);
  if (local.length)
    card(
      "Steps",
      "",
      table(["step", "time", "HBM traffic", "MXU", "bound by", "written at"], local),
    );
  const moves = collectives.map((c) => [
    `${c.kind} over ${c.axes.join(", ")}`,
    `${c.count} × ${timeText(c.time_us)}`,
    bytesText(c.bytes),
    c.algorithm,
    c.reason ?? c.where,
  ]);
  if (moves.length)
    card("Collectives", "", table(["collective", "time", "bytes", "algorithm", "why"], moves));
}

/** @param {any} report */
function showJob(report) {
  const { slice, animations, timeline } = report.scene;
  const hang = report.deadlock ?? report.race;
  showVerdict(report);
  if (hang) showHang(hang, slice);
  if (slice) showSlice(slice, "half");
  if (slice && Object.keys(report.tensors).length) showTensors(report.tensors, slice);
  if (timeline.length) showTimeline(timeline);
  if (slice && animations.length) showAnimations(animations, slice);
  showMemory(report);
  showRoofline(report);
  showTables(report);
}
