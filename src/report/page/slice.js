// The slice in 2D, or in 3D that turns when dragged.

const TIERS = ["on chip", "c2c", "b2b", "r2r", "p2p"];
const TIER_COLOURS = ["gray", "#8d99ae", "#2f9e6e", "#e08a00", "#d6336c"];

/**
 * @typedef {object} Projection
 * @property {number[][]} places Of each chip and switch: x, y and depth.
 * @property {number} radius
 * @property {(from: number, to: number, share: number) => number[]} along A point on a link.
 */
/** @typedef {(pen: Pen, view: Projection) => void} Overlay */

/** @param {any} slice */
function nodePositions({ shape: [sx, sy, sz], chips, nodes }) {
  const each = sx * sy * sz;
  const width = (chips / each) * (sx + 1) - 2;
  return Array.from({ length: nodes }, (_, node) => {
    if (node >= chips)
      return [(width * (node - chips + 0.5)) / (nodes - chips), -1.5, (sz - 1) / 2];
    const [copy, at] = [Math.floor(node / each), node % each];
    return [(at % sx) + copy * (sx + 1), Math.floor(at / sx) % sy, Math.floor(at / sx / sy)];
  });
}

/**
 * @param {any} slice
 * @param {number[]} angles
 * @param {number} width
 * @param {number} height
 * @returns {Projection}
 */
function project(slice, [yaw, pitch], width, height) {
  const ring =
    slice.shape[0] === slice.nodes &&
    slice.links.some((/** @type {number[]} */ l) => l[3]) &&
    slice.nodes > 2;
  const turned = nodePositions(slice).map(([x, y, z]) => {
    const angle = (2 * Math.PI * x) / slice.chips;
    if (ring) return [Math.sin(angle), -Math.cos(angle), 0].map((v) => (v * slice.chips) / 6);
    const depth = z * Math.cos(yaw) - x * Math.sin(yaw);
    const across = x * Math.cos(yaw) + z * Math.sin(yaw);
    return [
      across,
      y * Math.cos(pitch) - depth * Math.sin(pitch),
      depth * Math.cos(pitch) + y * Math.sin(pitch),
    ];
  });
  const [low, high] = [Math.min, Math.max].map((pick) =>
    [0, 1].map((axis) => turned.reduce((most, at) => pick(most, at[axis]), turned[0][axis])),
  );
  const unit = Math.min(width / (high[0] - low[0] + 1.2), height / (high[1] - low[1] + 1.2), 130);
  const places = turned.map(([x, y, depth]) => [
    width / 2 + (x - (low[0] + high[0]) / 2) * unit,
    height / 2 + (y - (low[1] + high[1]) / 2) * unit,
    depth,
  ]);
  /** @type {Projection["along"]} */
  const along = (from, to, share) => {
    const [[x0, y0], [x1, y1]] = [places[from], places[to]];
    const length = Math.hypot(x1 - x0, y1 - y0) || 1;
    // A link that wraps round bows out, so that it clears the chips between its ends.
    const bow =
      length > 1.5 * unit && !ring && Math.max(from, to) < slice.chips
        ? Math.sign(from - to) * 1.5 * unit
        : 0;
    const aside = (bow * share * (1 - share)) / length;
    return [x0 + (x1 - x0) * share - (y1 - y0) * aside, y0 + (y1 - y0) * share + (x1 - x0) * aside];
  };
  return { places, along, radius: Math.max(1.2, unit * (slice.shape[2] > 1 ? 0.11 : 0.19)) };
}

/**
 * @param {Projection} view
 * @param {number} from
 * @param {number} to
 * @param {boolean} curved
 */
function linkPoints(view, from, to, curved) {
  const pieces = curved ? 12 : 1;
  return Array.from({ length: pieces + 1 }, (_, i) => view.along(from, to, i / pieces));
}

/** @param {number} load In thousandths of the time. */
function loadColour(load) {
  return `oklch(0.68 ${0.03 + (0.17 * load) / 1000} ${75 - (50 * load) / 1000})`;
}

/**
 * Links of one look are stroked together, since a pod has tens of thousands.
 * @param {Pen} pen
 * @param {any} slice
 * @param {Projection} view
 * @param {"load" | "tier" | "plain"} mode
 */
function paintLinks(pen, slice, view, mode) {
  /** @type {Map<number, Path2D>} */
  const paths = new Map();
  for (const [from, to, tier, wraps, load] of slice.links) {
    if (load < 0 || (from > to && mode !== "load")) continue;
    const look = mode === "load" ? Math.ceil(load / 100) : mode === "tier" ? tier : 0;
    const path = paths.get(look) ?? new Path2D();
    paths.set(look, path);
    const points = linkPoints(view, from, to, wraps || tier > 2);
    path.moveTo(points[0][0], points[0][1]);
    for (const [x, y] of points.slice(1)) path.lineTo(x, y);
  }
  const thin = Math.min(1.5, view.radius / 4);
  for (const [look, path] of [...paths].sort(([a], [b]) => a - b)) {
    pen.strokeStyle =
      mode === "tier" ? TIER_COLOURS[look] : look ? loadColour(100 * look) : themed("rule");
    pen.lineWidth = thin * (mode === "load" ? 1 + look / 5 : 1.2);
    pen.stroke(path);
  }
}

/**
 * @param {any} slice
 * @param {{ colour: (chip: number) => string, links: () => "load" | "tier" | "plain", overlay?: Overlay }} look
 */
function sliceDrawing(slice, look) {
  const solid = slice.shape[2] > 1;
  const angles = solid ? [0.42, 0.3] : [0, 0];
  /** @type {Parameters<typeof drawing>[2]} */
  const paint = (pen, width, height, hints) => {
    const view = project(slice, angles, width, height);
    const { places, radius } = view;
    const [faint, paper] = [themed("faint"), themed("card")];
    paintLinks(pen, slice, view, look.links());
    for (const node of [...places.keys()].sort((a, b) => places[b][2] - places[a][2])) {
      const [x, y] = places[node];
      const isChip = node < slice.chips;
      dot(pen, places[node], radius * (isChip ? 1 : 0.6), isChip ? look.colour(node) : faint);
      if (isChip && radius >= 8) write(pen, String(node), [x, y + 0.5], "center", paper);
      const text = isChip ? `chip ${node}` : "switch";
      hints.push({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius, text });
    }
    look.overlay?.(pen, view);
  };
  const made = drawing("The slice's chips and links", (width) => Math.min(420, width), paint);
  if (solid) {
    made.canvas.style.cursor = "grab";
    made.canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      angles[0] -= movementX / 150;
      angles[1] += movementY / 150;
      made.repaint();
    };
  }
  return made;
}

/**
 * @param {{ size: number }[]} mesh
 * @param {number} position
 */
function meshCoordinates(mesh, position) {
  const coordinates = mesh.map(() => 0);
  for (let axis = mesh.length - 1; axis >= 0; axis--) {
    coordinates[axis] = position % mesh[axis].size;
    position = Math.floor(position / mesh[axis].size);
  }
  return coordinates;
}

/**
 * @param {any} slice
 * @param {string} classes
 */
function showSlice(slice, classes) {
  /** @type {{ name: string, size: number }[]} */
  const mesh = slice.mesh ?? [];
  const positions = new Map(
    (slice.chip_at ?? []).map((/** @type {number} */ chip, /** @type {number} */ at) => [chip, at]),
  );
  /** @type {number[][]} */
  const links = slice.links;
  /** @type {("load" | "tier")[]} */
  const modes = links.some((link) => link[4] > 0) ? ["load", "tier"] : ["tier"];
  const state = { axis: 0, mode: modes[0] };
  const keys = element("div", "");
  const { canvas, repaint } = sliceDrawing(slice, {
    colour: (chip) =>
      mesh.length
        ? hue(meshCoordinates(mesh, Number(positions.get(chip)))[state.axis], mesh[state.axis].size)
        : themed("faint"),
    links: () => state.mode,
  });
  const update = () => {
    const tiers = [...new Set(links.map((link) => link[2]))].sort();
    keys.replaceChildren(
      state.mode === "tier"
        ? legend(tiers.map((tier) => [TIERS[tier], TIER_COLOURS[tier]]))
        : legend(
            [100, 500, 1000].map((load) => [`busy ${load / 10}% of the time`, loadColour(load)]),
          ),
    );
    repaint();
  };
  const controls = element(
    "div",
    "row",
    mesh.length
      ? chooser(
          "Chips by",
          mesh.map(({ name }) => name),
          (i) => ((state.axis = i), update()),
        )
      : null,
    chooser("Links by", modes, (i) => ((state.mode = modes[i]), update())),
  );
  const hint = slice.shape[2] > 1 ? "Drag to turn it. " : "";
  card(
    "The slice",
    classes,
    controls,
    canvas,
    keys,
    remark(
      hint + (links.some((link) => link[3]) ? "Its links wrap round." : "No link wraps round."),
    ),
  );
  update();
}
