// A canvas that repaints itself when its width or the theme changes.

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{ x: number, y: number, width: number, height: number, text: string }} Hint */

/**
 * @param {string} description
 * @param {(width: number) => number} heightFor
 * @param {(pen: Pen, width: number, height: number, hints: Hint[]) => void} paint
 */
function drawing(description, heightFor, paint) {
  const canvas = element("canvas", "");
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  /** @type {Hint[]} */
  let hints = [];
  Object.assign(canvas, { role: "img", ariaLabel: description });
  const repaint = () => {
    const width = canvas.clientWidth;
    if (width === 0) return;
    const height = heightFor(width);
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    paint(pen, width, height, (hints = []));
  };
  canvas.onmousemove = ({ offsetX, offsetY }) => {
    const under = hints.findLast(
      ({ x, y, width, height }) =>
        offsetX >= x - 1 && offsetX <= x + width + 1 && offsetY >= y && offsetY <= y + height,
    );
    canvas.title = under?.text ?? "";
  };
  addEventListener("resize", repaint);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  queueMicrotask(repaint);
  return { canvas, repaint };
}

/**
 * @param {Pen} pen
 * @param {number[][]} points
 * @param {string} colour
 * @param {number} width
 */
function stroke(pen, points, colour, width) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}

/**
 * @param {Pen} pen
 * @param {number[]} centre
 * @param {number} radius
 * @param {string} colour
 */
function dot(pen, [x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: colour }).fill();
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {number[]} at
 * @param {CanvasTextAlign} align
 * @param {string} colour
 * @param {number} room Longer text is cut short, and with too little room there is none.
 */
function write(pen, text, [x, y], align, colour, room = Infinity) {
  const share = room / pen.measureText(text).width;
  const kept = Math.floor(text.length * share) - 2;
  if (share < 1 && kept < 4) return;
  Object.assign(pen, { textAlign: align, fillStyle: colour });
  pen.fillText(share < 1 ? `${text.slice(0, kept)}…` : text, x, y);
}
