// The browser's half of dial.py. It only picks a frame and shows it. Texts are set as text alone.

const ROW = 24; // a ranked segment's height, as in dial.css
const TICKS = [0, 1, 3, 10, 30, 100, 300, 1000, 10000];
const GROUPS = 0.06; // the matrix's margin, which has each draw's group

let root, data, tell, sent, isHeld, rows;

const part = (name) => root.querySelector(`[data-part=${name}]`);
const control = (name) => root.querySelector(`[name=${name}]`);
const percent = (share) => `${100 * share}%`;
const across = (alpha) => (alpha - data.alphas[0]) / (data.alphas.at(-1) - data.alphas[0]);
const alongS3e = (value) => percent(Math.log1p(value) / Math.log1p(data.ranking.most));
const frame = () => data.alphas.indexOf(control("alpha").valueAsNumber);

function made(tag, { style = {}, ...properties }, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.entries(style).forEach(([name, value]) => element.style.setProperty(name, value));
  element.append(...children);
  return element;
}

function path(lines, attributes) {
  const points = lines.flatMap((heights, side) => {
    const known = data.alphas.flatMap((alpha, at) =>
      heights[at] === null ? [] : [`${100 * across(alpha)} ${100 - 100 * heights[at]}`],
    );
    return side ? known.reverse() : known;
  });
  const element = document.createElementNS("http://www.w3.org/2000/svg", "path");
  Object.entries({ d: points.length ? `M${points.join("L")}` : "", ...attributes }).forEach((each) =>
    element.setAttribute(...each),
  );
  return element;
}

const tick = (text, left) => made("span", { className: "s3e-tick", style: { left } }, text);
const end = (text, height) => made("span", { className: "s3e-end", style: { bottom: percent(height) } }, text);

function layOutTrack({ curves, ends, shades, best }) {
  part("curves").replaceChildren(
    ...curves.flatMap(({ colour, heights, band, isLevel }) => [
      path(band, { fill: colour, opacity: 0.18 }),
      path([heights], { fill: "none", stroke: colour, "stroke-dasharray": isLevel ? "6 5" : "" }),
    ]),
  );
  const shaded = shades.map(([why, [low, high]]) => {
    const style = { left: percent(across(low)), width: percent(across(high) - across(low)), "min-width": "3px" };
    return made("span", { className: "s3e-shade", style }, why);
  });
  const marked = [best].filter(Number.isFinite).map((alpha) => {
    const style = { left: percent(across(alpha)), bottom: percent(curves[0].heights[data.alphas.indexOf(alpha)]) };
    return made("span", { className: "s3e-best", style }, "★");
  });
  const whole = data.alphas.filter(Number.isInteger).map((alpha) => tick(alpha, percent(across(alpha))));
  part("marks").replaceChildren(...shaded, ...marked, ...whole, ...ends.map(end));
}

/** All that is the same at every α. */
function layOut({ ranking, segment, draws, orders }) {
  Object.assign(control("alpha"), { min: data.alphas[0], max: data.alphas.at(-1), ariaLabel: data.setting });
  part("setting").textContent = data.setting;
  control("reset").textContent = `Back to the run's own, ${data.own}`;
  layOutTrack(data.track);
  control("order").replaceChildren(...orders.map((name) => new Option(name, name, false, name === data.order)));
  part("bins").replaceChildren(...ranking.counts[0].map(() => made("span", {})));
  // Bars are as high as the root of their count, or the crowd at a low α would flatten the rest.
  ranking.tallest = Math.max(1, ...ranking.counts.flat());
  const counts = [...new Set([ranking.tallest, Math.ceil(ranking.tallest / 8)])];
  part("ticks").replaceChildren(
    ...TICKS.filter((value) => value <= ranking.most).map((value) => tick(value || "S3E 0", alongS3e(value))),
    ...counts.map((count) => end(count, Math.sqrt(count / ranking.tallest))),
  );
  part("number").textContent = `Segment ${segment.number}`;
  part("source").textContent = segment.source;
  part("translation").textContent = segment.translation;
  part("draws").hidden = !draws;
}

function drawTrack(at, { curves }) {
  part("value").textContent = data.alphas[at];
  control("reset").style.visibility = data.alphas[at] === data.own ? "hidden" : "";
  part("legend").replaceChildren(
    ...curves.map(({ name, colour, values, isLevel }) => {
      const style = { "--colour": colour, "--line": isLevel ? "dashed" : "solid" };
      return made("span", { style }, `${name} `, made("b", {}, values[at]));
    }),
  );
  part("cursor").style.left = percent(across(data.alphas[at]));
  part("cursor").replaceChildren(
    ...curves
      .filter(({ heights, isLevel }) => !isLevel && heights[at] !== null)
      .map(({ colour, heights }) => made("span", { style: { bottom: percent(heights[at]), background: colour } })),
  );
}

function drawRanking(at, { frames, sources, counts, tallest, total }) {
  const infinite = total - counts[at].reduce((sum, count) => sum + count);
  const beyond = infinite ? `, ${infinite.toLocaleString("en")} at ∞` : "";
  part("total").textContent = `${total.toLocaleString("en")} segment${total === 1 ? "" : "s"}${beyond}`;
  counts[at].forEach((count, bin) => {
    Object.assign(part("bins").children[bin], { title: count }).style.height = percent(Math.sqrt(count / tallest));
  });
  // A segment keeps its element, so that it glides to its new place.
  const listed = new Map(frames[at].map(({ number }) => [number, rows.get(number) ?? made("button", { className: "s3e-rank", name: "open", value: number })]));
  rows.forEach((element, number) => listed.has(number) || element.remove());
  rows = listed;
  frames[at].forEach(({ number, rank, s3e, climb }, place) => {
    const [element, source] = [rows.get(number), sources[number]];
    const cells = [rank, source, s3e, climb === "+0" ? "=" : climb];
    element.replaceChildren(...cells.map((cell, column) => made("span", column === 1 ? { dir: "auto" } : {}, cell)));
    Object.assign(element, { title: `Segment ${number}: ${source}`, ariaCurrent: number === data.segment.number });
    element.style.translate = `0 ${place * ROW}px`;
    if (!element.isConnected) part("ranks").append(element);
  });
}

/** Tab and a screen reader go by the elements' order. Moving them would end a glide, or the focus. */
function putInOrder() {
  const [now, wanted] = [[...part("ranks").children], [...rows.values()]];
  if (wanted.some((element, place) => element !== now[place])) part("ranks").append(...wanted);
}

function drawSegment(at, { s3e, sss, ranks }, draws) {
  const scores = [["S3E", s3e[at]], ["SSS", sss[at]], ["rank", ranks?.[at] ?? "–"]];
  part("scores").textContent = scores.flatMap((each) => (each[1] === "–" ? [] : each.join(" "))).join(" · ");
  part("here").hidden = !ranks || isNaN(s3e[at]);
  part("here").style.left = alongS3e(s3e[at]);
  part("summary").textContent = draws?.summaries[at] ?? "This segment has no draws to show.";
  if (!draws) return;
  part("bars").replaceChildren(
    ...draws.bars[at].map(({ label, share, colour, text }) => {
      const style = { "--colour": colour, "--share": share };
      return made("div", { style, title: `${label}\n${text}` }, made("span", { dir: "auto" }, label), made("b", {}, share));
    }),
  );
  drawMatrix(at, draws);
}

const marginOf = (cells) => Math.ceil(GROUPS * cells.length);

function drawMatrix(at, { similarities, cells, groups, bars, sizes, scale }) {
  const [canvas, size, margin] = [root.querySelector("canvas"), cells.length, marginOf(cells)];
  const power = Math.exp(data.alphas[at]);
  const colours = similarities.map((row) => row.map((value) => scale[Math.round((scale.length - 1) * value ** power)]));
  const image = new ImageData(size, size);
  image.data.fill(255);
  cells.forEach((y, row) => cells.forEach((x, column) => image.data.set(colours[y][x], 4 * (row * size + column))));
  const context = Object.assign(canvas, { width: size + margin, height: size }).getContext("2d");
  context.putImageData(image, margin, 0);
  cells.forEach((text, row) => {
    context.fillStyle = groups[at][text] < sizes[at] ? bars[at][groups[at][text]].colour : "#888888";
    context.fillRect(0, row, Math.ceil(0.7 * margin), 1);
  });
}

function explainCell({ target, offsetX, offsetY }) {
  const { cells, texts, similarities } = data.draws;
  const [row, column] = [offsetY, offsetX].map((offset) => Math.floor((offset * target.width) / target.clientWidth));
  const [y, x] = [cells[row], cells[column - marginOf(cells)]];
  const scaled = similarities[y]?.[x] ** Math.exp(data.alphas[frame()]);
  target.title = isNaN(scaled) ? "" : `${texts[y]}\n${texts[x]}\nScaled similarity ${scaled.toFixed(3)}`;
}

function draw() {
  const at = frame();
  drawTrack(at, data.track);
  drawRanking(at, data.ranking);
  drawSegment(at, data.segment, data.draws);
}

/** Values go as state, which a rerun can't lose. The time makes a repeated value a change. */
const send = (name, value, at = Date.now()) => tell(name, { value, at });

function letGo(value = control("alpha").valueAsNumber) {
  isHeld = false;
  if ((value ?? data.own) === (sent?.value ?? data.alpha)) return;
  sent = { value: value ?? data.own, at: Date.now() };
  send("move", value, sent.at);
}

function listen() {
  const slider = control("alpha");
  slider.addEventListener("input", () => {
    isHeld = true;
    draw();
  });
  // A held arrow key is one move, like a drag. A screen reader sends neither keys nor pointers.
  let isPressed = false;
  slider.addEventListener("keydown", () => (isPressed = true));
  slider.addEventListener("change", () => isPressed || letGo());
  for (const name of ["keyup", "pointerup", "pointercancel", "blur"]) {
    slider.addEventListener(name, () => {
      isPressed = false;
      letGo();
    });
  }
  control("reset").addEventListener("click", () => {
    slider.value = data.own;
    draw();
    letGo(null);
    slider.focus();
  });
  control("order").addEventListener("change", ({ target }) => send("order", target.value));
  control("order").addEventListener("focus", putInOrder);
  part("ranks").addEventListener("click", ({ target }) => {
    const listed = target.closest("button");
    if (listed) send("open", Number(listed.value));
  });
  root.querySelector("canvas").addEventListener("pointermove", explainCell);
}

export default function (component) {
  const previous = root;
  [root, data, tell] = [component.parentElement.querySelector(".s3e-dial"), component.data, component.setStateValue];
  if (root !== previous) {
    [rows, sent, isHeld] = [new Map(), undefined, false];
    listen();
  }
  layOut(data);
  // An answer to an earlier move must not pull the slider from under the hand.
  if (data.heard === sent?.at) sent = undefined;
  if (!sent && !isHeld) control("alpha").value = data.alpha;
  draw();
  if (!isHeld) putInOrder();
}
