// Draws the static background of the board, a wooden boat, as SVG.

import { CUPS, SEATS, getCupOwner, getPitNumber, isStore } from "./board-indexes.js";
import { createSvgElement } from "./elements.js";
import { PIT_RADIUS, STORE_RADII } from "./geometry.js";

const HULL = `M-612 0C-572-10-556-62-516-104C-480-142-420-162-320-164Q0-170 320-164C420-162 480-142 516-104
  C556-62 572-10 612 0C572 10 556 62 516 104C480 142 420 162 320 164Q0 170-320 164C-420 162-480 142-516 104
  C-556 62-572 10-612 0Z`;
const DECK = `M-578 0C-556-18-542-60-507-96C-473-131-418-151-320-153Q0-159 320-153C418-151 473-131 507-96
  C542-60 556-18 578 0C556 18 542 60 507 96C473 131 418 151 320 153Q0 159-320 153C-418 151-473 131-507 96
  C-542 60-556 18-578 0Z`;
// A kanok (Thai flame ornament), drawn in the four corners of the deck.
const ORNAMENT = `M-352 132C-378 140-414 134-446 112C-428 118-412 118-402 114C-410 112-416 107-419 100
  C-406 108-394 108-386 102C-376 94-364 96-361 106C-359 114-366 120-373 117C-378 114-376 108-371 108
  C-378 102-386 112-380 121C-374 129-362 131-352 132Z`;
const CORNER_SCALES = ["1 1", "-1 1", "1 -1", "-1 -1"];

const createGradient = (tag, id, attributes, stops) =>
  createSvgElement(
    tag,
    { id, ...attributes },
    ...stops.map(([offset, colour]) => createSvgElement("stop", { offset, "stop-color": colour })),
  );

/** The gradients, filters and seed shape that every board on the page references. */
function createDefinitions() {
  const verticalAxis = { x2: 0, y2: 1 };
  return createSvgElement(
    "svg",
    { id: "boat-definitions", "aria-hidden": "true" },
    createGradient("linearGradient", "boat-teak", verticalAxis, [
      [0, "#a5632e"],
      [0.3, "#c4843f"],
      [0.62, "#b87636"],
      [1, "#96562a"],
    ]),
    createGradient("linearGradient", "boat-lacquer", verticalAxis, [
      [0, "#a8301f"],
      [0.5, "#8c2217"],
      [1, "#741a12"],
    ]),
    createGradient("linearGradient", "boat-rim", verticalAxis, [
      [0, "#6b3a17"],
      [0.55, "#a96c33"],
      [1, "#edbd7c"],
    ]),
    createGradient("radialGradient", "boat-bowl", { cy: 0.64, r: 0.66 }, [
      [0, "#6d3d1b"],
      [0.6, "#542c12"],
      [0.9, "#331809"],
      [1, "#241005"],
    ]),
    createGradient("radialGradient", "boat-shell", { cx: 0.42, cy: 0.36, r: 0.7 }, [
      [0, "#fffdf6"],
      [0.6, "#f6e8c8"],
      [1, "#cfb180"],
    ]),
    createSvgElement(
      "filter",
      { id: "boat-grain", x: 0, y: 0, width: 1, height: 1 },
      createSvgElement("feTurbulence", { type: "fractalNoise", baseFrequency: "0.0035 0.13", numOctaves: 3, seed: 11 }),
      createSvgElement("feColorMatrix", { values: "0 0 0 0 .1  0 0 0 0 .03  0 0 0 0 0  1.25 0 0 0 -.47" }),
      createSvgElement("feComposite", { in2: "SourceAlpha", operator: "in" }),
    ),
    createSvgElement(
      "filter",
      { id: "boat-shadow", y: -0.2, height: 1.4 },
      createSvgElement("feGaussianBlur", { stdDeviation: 7 }),
    ),
    createSvgElement(
      "g",
      { id: "boat-seed" },
      createSvgElement("ellipse", { rx: 11, ry: 8.6, fill: "#1c0c03", opacity: 0.45 }),
      createSvgElement("ellipse", { rx: 10.2, ry: 7.6, fill: "url(#boat-shell)" }),
      createSvgElement("path", { d: "M-7 .4Q0-1.8 7 .4Q0 1-7 .4", fill: "#8d6538" }),
    ),
  );
}

function createBowl(cup, layout) {
  const [cx, cy] = layout.getPoint("bowl", cup);
  const [rx, ry] = isStore(cup) ? layout.orientPoint(STORE_RADII).map(Math.abs) : [PIT_RADIUS, PIT_RADIUS];
  const seat = SEATS[getCupOwner(cup)];
  const group = createSvgElement(
    "g",
    { class: seat },
    createSvgElement("ellipse", { cx, cy, rx: rx + 3, ry: ry + 3, fill: "url(#boat-rim)" }),
    createSvgElement("ellipse", { cx, cy, rx, ry, fill: "url(#boat-bowl)", "data-bowl": cup }),
  );
  if (isStore(cup)) {
    group.append(createSvgElement("ellipse", { class: "boat-store-outline", cx, cy, rx: rx + 4, ry: ry + 4 }));
  } else {
    const [x, y] = layout.getPoint("number", cup);
    group.append(
      createSvgElement("circle", { class: "boat-number-background", cx: x, cy: y, r: 12 }),
      createSvgElement("text", { class: "boat-number", x, y }, getPitNumber(cup)),
    );
  }
  return group;
}

/** Chevrons between the pit numbers, which point in the sowing direction. */
function createDirectionMarkers() {
  const chevrons = [-250, -150, -50, 50, 150, 250].map((x) => `M${x + 3} 134l-7 6 7 6M${x - 3}-134l7-6-7-6`);
  return createSvgElement("path", { class: "boat-direction", d: chevrons.join("") });
}

export function createBoat(layout) {
  if (!document.getElementById("boat-definitions")) document.body.append(createDefinitions());
  const rotateShapes = (...shapes) => createSvgElement("g", { transform: layout.rotation }, ...shapes);
  const offsetShape = (offsetY, shape) =>
    createSvgElement("g", { transform: `translate(0 ${offsetY})` }, rotateShapes(shape));
  return createSvgElement(
    "svg",
    { class: "boat", viewBox: layout.viewBox, "aria-hidden": "true" },
    offsetShape(20, createSvgElement("path", { d: HULL, fill: "#1a0b03", opacity: 0.4, filter: "url(#boat-shadow)" })),
    ...[12, 10, 8, 6, 4, 2].map((offsetY) =>
      offsetShape(offsetY, createSvgElement("path", { d: HULL, fill: "#4d130c" })),
    ),
    rotateShapes(
      createSvgElement("path", { d: HULL, fill: "url(#boat-lacquer)", stroke: "#c75a3c", "stroke-width": 1.2 }),
      createSvgElement("path", { d: DECK, fill: "url(#boat-teak)" }),
      createSvgElement("path", { d: DECK, filter: "url(#boat-grain)" }),
      createSvgElement("path", { d: DECK, fill: "none", stroke: "#e9bf62", "stroke-width": 2 }),
      createSvgElement("path", { class: "boat-centre-line", d: "M-340 0H340" }),
      createDirectionMarkers(),
      ...CORNER_SCALES.map((scale) =>
        createSvgElement("path", { class: "boat-ornament", d: ORNAMENT, transform: `scale(${scale})` }),
      ),
    ),
    ...Array.from({ length: CUPS }, (_, cup) => createBowl(cup, layout)),
  );
}
