// Building the page. Text only ever enters it as text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string | null)} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(...children.filter((child) => child !== null));
  return made;
}

/**
 * @param {string} title
 * @param {string} classes
 * @param {...(Node | null)} children
 */
function card(title, classes, ...children) {
  const section = element("section", classes, title ? element("h2", "", title) : null, ...children);
  document.querySelector("main")?.append(section);
  return section;
}

/**
 * A paragraph in which `backticks` mark code.
 * @param {string} classes
 * @param {string} text
 */
function sentence(classes, text) {
  const parts = text.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part));
  return element("p", classes, ...parts);
}

/** @param {string} text */
function remark(text) {
  return element("p", "faint", text);
}

/** @param {[string, string][]} figures Each a label and a value. */
function figureRow(figures) {
  const boxes = figures.map(([label, value]) =>
    element("div", "", element("b", "", value), element("span", "faint", label)),
  );
  return element("div", "row figures", ...boxes);
}

/**
 * @param {string[]} headings
 * @param {string[][]} rows
 */
function table(headings, rows) {
  const most = 500;
  const head = element("tr", "", ...headings.map((text) => element("th", "", text)));
  const body = rows
    .slice(0, most)
    .map((row) => element("tr", "", ...row.map((text) => element("td", "", text))));
  const rest = rows.length > most ? remark(`${rows.length - most} more rows are left out.`) : null;
  return element("div", "scroll", element("table", "", head, ...body), rest);
}

/** @param {[string, string][]} entries Each a name and a colour. */
function legend(entries) {
  const items = entries.map(([name, colour]) => {
    const swatch = element("span", "swatch");
    swatch.style.background = colour;
    return element("span", "", swatch, name);
  });
  return element("div", "row faint", ...items);
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} choose
 */
function chooser(label, options, choose) {
  const select = element("select", "", ...options.map((text) => element("option", "", text)));
  select.onchange = () => choose(select.selectedIndex);
  return element("label", "", `${label} `, select);
}

/**
 * Play, pause, step and scrub from 0 to `end`.
 * @param {number} end
 * @param {number} perSecond
 * @param {(at: number) => void} show
 */
function player(end, perSecond, show) {
  const slider = element("input", "");
  Object.assign(slider, { type: "range", max: end, step: "any", value: 0, ariaLabel: "Position" });
  const [back, play, forward] = ["Back", "Play", "Step"].map((text) => element("button", "", text));
  let timer = 0;
  /** @param {number} at */
  const go = (at) => {
    slider.valueAsNumber = Math.max(0, Math.min(end, at));
    show(slider.valueAsNumber);
  };
  const pause = () => {
    cancelAnimationFrame(timer);
    play.textContent = "Play";
  };
  play.onclick = () => {
    if (play.textContent !== "Play") return pause();
    const from = slider.valueAsNumber < end ? slider.valueAsNumber : 0;
    const started = performance.now();
    play.textContent = "Pause";
    const tick = () => {
      go(from + ((performance.now() - started) / 1000) * perSecond);
      if (slider.valueAsNumber < end && slider.isConnected) timer = requestAnimationFrame(tick);
      else pause();
    };
    tick();
  };
  back.onclick = () => (pause(), go(Math.ceil(slider.valueAsNumber) - 1));
  forward.onclick = () => (pause(), go(Math.floor(slider.valueAsNumber) + 1));
  slider.oninput = () => (pause(), go(slider.valueAsNumber));
  return element("div", "row", back, play, forward, slider);
}
