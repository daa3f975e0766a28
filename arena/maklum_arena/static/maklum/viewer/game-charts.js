// Charts of the store counts and of the analysis's evaluation. The x axis is the frame index.

import { SEATS } from "./board-indexes.js";
import { createElement, createSvgElement } from "./elements.js";
import { getStoreCounts } from "./timeline.js";

const buildPathData = (points) => `M${points.join("L")}`;

function renderChart(element, { lastIndex, top, bottom, ticks }, shapes) {
  const gridLines = ticks.map(([value]) =>
    createSvgElement("path", { class: "grid-line", d: `M0 ${-value}H${lastIndex}` }),
  );
  const labels = ticks.map(([value, text]) => {
    const label = createElement("span", {}, text);
    label.style.top = `${(100 * (top - value)) / (top - bottom)}%`;
    return label;
  });
  const viewBox = `0 ${-top} ${lastIndex || 1} ${top - bottom}`;
  element.replaceChildren(
    createSvgElement("svg", { viewBox, preserveAspectRatio: "none" }, ...gridLines, ...shapes),
    ...labels,
  );
}

export function renderStoresChart(element, { frames, lastIndex }) {
  const stores = frames.map(getStoreCounts);
  const top = Math.max(56, ...stores.at(-1)) + 4;
  const shapes = SEATS.flatMap((name, seat) => {
    const d = buildPathData(stores.map((counts, index) => [index, -counts[seat]]));
    return [
      createSvgElement("path", { class: `area ${name}`, d: `${d}V0H0Z` }),
      createSvgElement("path", { class: `line ${name}`, d }),
    ];
  });
  renderChart(
    element,
    {
      lastIndex,
      top,
      bottom: 0,
      ticks: [
        [49, "49"],
        [0, "0"],
      ],
    },
    shapes,
  );
}

export function renderEvaluationChart(element, { positionFrameIndexes, lastIndex }, { positions }) {
  const axisLimit = Math.ceil(Math.max(10, ...positions.map(({ value }) => Math.abs(value))) / 10) * 10;
  const points = positions.map(({ value }, index) => [positionFrameIndexes[index], -value]);
  const halves = SEATS.map((name, seat) => {
    // A nested viewport clips the area to the half of the chart in which this seat leads.
    const y = seat ? 0 : -axisLimit;
    return createSvgElement(
      "svg",
      { y, width: lastIndex, height: axisLimit, viewBox: `0 ${y} ${lastIndex} ${axisLimit}` },
      createSvgElement("path", { class: `area strong ${name}`, d: `${buildPathData(points)}V0H0Z` }),
    );
  });
  const segments = points
    .slice(1)
    .map((point, index) =>
      createSvgElement("path", {
        class: positions[index].exact ? "line" : "line estimate",
        d: buildPathData([points[index], point]),
      }),
    );
  const ticks = [
    [axisLimit, `+${axisLimit}`],
    [0, "0"],
    [-axisLimit, `−${axisLimit}`],
  ];
  renderChart(element, { lastIndex, top: axisLimit * 1.1, bottom: -axisLimit * 1.1, ticks }, [...halves, ...segments]);
}
