// When each unit works, on any chip.

/** @typedef {{ unit: string, name: string, start_us: number, end_us: number, critical: boolean }} Span */

/**
 * Spans that overlap on a unit go in rows of their own, up to a few.
 * @param {Span[]} spans
 */
function stackSpans(spans) {
  /** @type {{ unit: string, spans: Span[] }[]} */
  const rows = [];
  for (const unit of ["MXU", "Vector unit", "PCIe", "Links"])
    for (const span of spans
      .filter((s) => s.unit === unit)
      .sort((a, b) => a.start_us - b.start_us)) {
      const own = rows.filter((row) => row.unit === unit);
      const free = own.find((row) => row.spans[row.spans.length - 1].end_us <= span.start_us);
      const row = free ?? own[unit === "Links" ? 2 : 0];
      if (row) row.spans.push(span);
      else rows.push({ unit, spans: [span] });
    }
  return rows;
}

/**
 * The times at which links work and no unit does.
 * @param {Span[]} spans
 * @param {number} end
 * @returns {Span[]}
 */
function exposedSpans(spans, end) {
  const local = spans
    .filter(({ unit }) => unit !== "Links")
    .sort((a, b) => a.start_us - b.start_us);
  const gaps = [];
  let busyUntil = 0;
  for (const { start_us, end_us } of [...local, { start_us: end, end_us: end }]) {
    if (start_us > busyUntil)
      gaps.push({
        unit: "Exposed",
        name: "waiting for the links",
        start_us: busyUntil,
        end_us: start_us,
        critical: false,
      });
    busyUntil = Math.max(busyUntil, end_us);
  }
  return gaps;
}

/** @param {Span[]} spans */
function showTimeline(spans) {
  const end = spans.reduce((latest, span) => Math.max(latest, span.end_us), 0);
  const rows = [...stackSpans(spans), { unit: "Exposed", spans: exposedSpans(spans, end) }];
  /** @type {Record<string, string>} */
  const colours = {
    MXU: hue(0, 5),
    "Vector unit": hue(4, 5),
    PCIe: hue(1, 5),
    Links: hue(2.5, 5),
    Exposed: hue(1.9, 5),
  };
  const view = { zoom: 1, pan: 0 };
  /** @type {Parameters<typeof drawing>[2]} */
  const paint = (pen, width, height, hints) => {
    const [left, shown] = [78, end / view.zoom];
    const from = view.pan * (end - shown);
    /** @param {number} us */
    const place = (us) =>
      Math.max(left, Math.min(width, left + ((us - from) / shown) * (width - left)));
    const [ink, faint] = [themed("ink"), themed("faint")];
    for (const [i, row] of rows.entries()) {
      if (row.unit !== rows[i - 1]?.unit) write(pen, row.unit, [0, 28 * i + 12], "left", faint);
      for (const { name, start_us, end_us, critical } of row.spans) {
        if (end_us < from || start_us > from + shown) continue;
        const box = {
          x: place(start_us),
          y: 28 * i,
          width: Math.max(0.5, place(end_us) - place(start_us) - 1),
          height: 22,
        };
        Object.assign(pen, { fillStyle: colours[row.unit] }).fillRect(
          box.x,
          box.y,
          box.width,
          box.height,
        );
        if (critical)
          Object.assign(pen, { fillStyle: ink }).fillRect(box.x, box.y + 22, box.width, 3);
        if (box.width > 40)
          write(pen, name, [box.x + 4, box.y + 11], "left", "#10131a", box.width - 8);
        hints.push({
          ...box,
          text: `${name}: ${timeText(end_us - start_us)} from ${timeText(start_us)}`,
        });
      }
    }
    /** @type {CanvasTextAlign[]} */
    const aligns = ["left", "center", "right"];
    for (const [i, align] of aligns.entries())
      write(
        pen,
        timeText(from + (shown * i) / 2),
        [place(from + (shown * i) / 2), height - 8],
        align,
        faint,
      );
  };
  const { canvas, repaint } = drawing("Timeline", () => 28 * rows.length + 20, paint);
  /** @type {(label: string, set: (share: number) => void) => Node[]} */
  const slider = (label, set) => {
    const input = Object.assign(element("input", ""), {
      type: "range",
      max: 1,
      step: "any",
      value: 0,
      ariaLabel: label,
    });
    input.oninput = () => (set(input.valueAsNumber), repaint());
    return [element("span", "faint", label), input];
  };
  const zoom = slider("Zoom", (share) => (view.zoom = Math.max(10, spans.length) ** share));
  const controls = element("div", "row", ...zoom, ...slider("Pan", (share) => (view.pan = share)));
  const about =
    "A bar runs from the first chip's start to the last chip's end. The critical path is underlined.";
  card("Modelled timeline", "", canvas, controls, remark(about));
}
