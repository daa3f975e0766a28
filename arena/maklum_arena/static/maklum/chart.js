// Draws a time series with its error band into every `<figure data-chart="ID">`. The page loads uPlot first.
//
// ID names a JSON script: {"x": [unix seconds], "y": [values], "band": [± margins], "label": "..."}.

import { createElement } from "./viewer/elements.js";

const HEIGHT = 220;
const DAY_SECONDS = 86400;
const FONT = '12px "Noto Sans Thai", system-ui, sans-serif';
const language = document.documentElement.lang || undefined;
const timestampFormat = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });

/** A canvas understands neither `var()` nor `light-dark()`, so read the computed color. */
function resolveColor(element, variable, opacityPercent = 100) {
  element.style.color = `color-mix(in srgb, var(${variable}) ${opacityPercent}%, transparent)`;
  return getComputedStyle(element).color;
}

function formatTimeTicks(_chart, ticks, _axisIndex, _space, stepSeconds) {
  const options = stepSeconds >= DAY_SECONDS ? { day: "numeric", month: "short" }
    : stepSeconds >= DAY_SECONDS / 8 ? { weekday: "short", hour: "numeric", minute: "2-digit" }
    : { timeStyle: stepSeconds >= 60 ? "short" : "medium" };
  const format = new Intl.DateTimeFormat(language, options);
  return ticks.map((seconds) => (Number.isInteger(seconds) ? format.format(seconds * 1000) : null));
}

function mountChart(figure) {
  const { x, y, band, label } = JSON.parse(document.getElementById(figure.dataset.chart).textContent);
  const [upper, lower] = [1, -1].map((sign) => y.map((value, index) => value + sign * band[index]));
  const container = createElement("div", { class: "chart", role: "img", "aria-label": label });
  const marker = createElement("div", { class: "chart-marker" });
  const readout = createElement("div", { class: "muted small" });
  figure.prepend(container, readout);

  const bindColor = (...color) => () => resolveColor(container, ...color);
  const axis = { font: FONT, stroke: bindColor("--muted"), ticks: { show: false } };
  const bandEdge = { width: 0, points: { show: false } };
  const selectPoint = (chart, index = x.length - 1) => {
    const [top, bottom] = [upper, lower].map((values) => chart.valToPos(values[index], "y"));
    const left = chart.valToPos(x[index], "x");
    Object.assign(marker.style, { left: `${left}px`, top: `${top}px`, height: `${bottom - top}px` });
    const margin = band[index] ? ` ± ${Math.round(band[index])}` : "";
    readout.textContent = `${label}: ${Math.round(y[index])}${margin} · ${timestampFormat.format(x[index] * 1000)}`;
  };
  const chart = new uPlot({
    width: container.clientWidth,
    height: HEIGHT,
    padding: [10, 36, 0, 0],
    legend: { show: false },
    // uPlot's cursor follows only a mouse. The pointer events below also follow a finger.
    cursor: { show: false },
    scales: { x: { range: (_chart, min, max) => (x[0] < x.at(-1) ? [min, max] : [x[0] - 600, x[0] + 600]) } },
    axes: [
      { ...axis, size: 26, space: 80, grid: { show: false }, values: formatTimeTicks },
      { ...axis, size: 46, grid: { stroke: bindColor("--line"), width: 1 }, values: (_chart, ticks) => ticks },
    ],
    series: [{}, bandEdge, bandEdge, { stroke: bindColor("--accent"), width: 2, points: { show: false } }],
    bands: [{ series: [1, 2], fill: bindColor("--south", 18) }],
    hooks: { draw: [selectPoint] },
  }, [x, upper, lower, y], container);

  chart.over.append(marker);
  chart.over.addEventListener("pointermove", ({ offsetX }) => selectPoint(chart, chart.posToIdx(offsetX)));
  chart.over.addEventListener("pointerleave", () => selectPoint(chart));
  new ResizeObserver(() => chart.setSize({ width: container.clientWidth, height: HEIGHT })).observe(container);

  const redrawChart = () => chart.redraw(false);
  new MutationObserver(redrawChart).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawChart);
  document.fonts.addEventListener("loadingdone", redrawChart);
}

document.querySelectorAll("figure[data-chart]").forEach(mountChart);
