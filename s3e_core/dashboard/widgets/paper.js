// A button that saves the chart above it as an SVG for a paper. Streamlit's own Plotly draws it.

const SVG = "http://www.w3.org/2000/svg";
const CHART = ".js-plotly-plot, .s3e-drawing";
const COLUMN = { centimetres: 7.7, pixels: 390 }; // ACL's column, in which 14 px is about 8 pt
const PAGE = { centimetres: 16, pixels: 810 };
const FONT = { family: "Helvetica, Arial, sans-serif", size: 14, color: "#111" };
const CREDIT = { size: 10, letterWidth: 5.3, lineHeight: 12 };

function withoutSelection(plot) {
  const isKept = (part) => part.meta !== "selection" && part.name !== "selection";
  const { selections, template, ...layout } = structuredClone(plot.layout);
  const data = plot.data.filter(isKept).map(({ selectedpoints, ...trace }) => ({
    ...trace,
    type: trace.type === "scattergl" ? "scatter" : trace.type, // WebGL would be saved as pixels
  }));
  for (const kind of ["shapes", "annotations"]) layout[kind] = (layout[kind] ?? []).filter(isKept);
  return { data, layout };
}

function creditLines(credit, width) {
  const most = Math.floor((width - 16) / CREDIT.letterWidth);
  const lines = [""];
  for (const piece of credit.match(new RegExp(`[^ |]{1,${most - 1}}[ |]?`, "g")) ?? []) {
    if (lines.at(-1).length + piece.length > most) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines;
}

async function fromPlot(plot, width) {
  const { data, layout } = withoutSelection(plot);
  const height = plot.layout.height;
  const axis = { gridcolor: "#e6e6e6", automargin: true };
  const print = {
    font: FONT,
    paper_bgcolor: "white",
    plot_bgcolor: "white",
    template: { layout: { xaxis: axis, yaxis: axis } },
  };
  const text = await window.Plotly.toImage(
    { data, layout: { ...layout, ...print } },
    { format: "svg", width, height, imageDataOnly: true },
  );
  return { svg: new DOMParser().parseFromString(text, "image/svg+xml").documentElement, width, height };
}

// What marks a drawing's selection is in the page's style sheet, and stays behind.
function fromDrawing(drawing, width) {
  const svg = drawing.cloneNode(true);
  svg.setAttribute("style", `font-family: ${FONT.family}; color: ${FONT.color}; background: white`);
  const box = drawing.viewBox.baseVal;
  return { svg, width: Math.max(width, box.width), height: box.height };
}

async function paperFigure(chart, { credit, wide }) {
  const { centimetres, pixels } = wide ? PAGE : COLUMN;
  const { svg, width, height } = await (chart.layout ? fromPlot : fromDrawing)(chart, pixels);
  const add = (tag, attributes, content = "") => {
    const element = svg.appendChild(document.createElementNS(SVG, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = content;
  };
  const lines = creditLines(credit, width);
  const foot = CREDIT.lineHeight * lines.length + 8;
  add("desc", {}, credit);
  add("rect", { y: height - 1, width, height: foot + 1, fill: "white" });
  const type = { x: 8, "font-family": FONT.family, "font-size": CREDIT.size, fill: "#555", "text-anchor": "start" };
  lines.forEach((line, at) => add("text", { ...type, y: height + CREDIT.lineHeight * (at + 1) }, line));
  svg.setAttribute("viewBox", `0 0 ${width} ${height + foot}`);
  svg.setAttribute("width", `${centimetres}cm`);
  svg.setAttribute("height", `${((centimetres * (height + foot)) / width).toFixed(2)}cm`);
  return new XMLSerializer().serializeToString(svg);
}

export default function ({ data, parentElement }) {
  parentElement.querySelector("button").onclick = async ({ target }) => {
    let frame = target;
    while (!frame.querySelector(CHART)) frame = frame.parentElement;
    const svg = await paperFigure(frame.querySelector(CHART), data);
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    Object.assign(document.createElement("a"), { href, download: data.file }).click();
  };
}
