// How clusters and marks look on a canvas. Each differs by shape, so colour is never needed.
const NOISE = -1;
const PENDING = -2;

const corners = (count, turn, radii) =>
  Array.from({ length: count }, (_, i) => {
    const [angle, radius] = [2 * Math.PI * (i / count + turn), radii[i % radii.length]];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
const CIRCLE = corners(16, 0, [1]);
const SQUARE = corners(4, 1 / 8, [1.25]);
const DIAMOND = corners(4, 0, [1.3]);
const PLUS = corners(12, -1 / 24 - 1 / 12, [0.55, 1.3, 1.3]);
const CROSS = corners(12, 0, [0.25, 1.2, 1.2]);
const SHAPES = [
  CIRCLE, SQUARE, corners(3, 0, [1.4]), DIAMOND, corners(3, 1 / 2, [1.4]), PLUS,
  corners(10, 0, [1.55, 0.65]),
];
const MARKS = { moved: CIRCLE, suspect: SQUARE, named: DIAMOND };

const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function outline(pen, shape, x, y, radius) {
  pen.beginPath();
  for (const [dx, dy] of shape) pen.lineTo(x + radius * dx, y + radius * dy);
  pen.closePath();
}

function drawObject(pen, palette, code, x, y, radius) {
  const shape = code === NOISE ? CROSS : code === PENDING ? CIRCLE : SHAPES[code % SHAPES.length];
  pen.fillStyle = code < 0 ? palette.grey : palette.colours[code % palette.colours.length];
  outline(pen, shape, x, y, code === PENDING ? radius / 2 : radius);
  pen.fill();
}

// Clears the canvas, and returns a pen that draws in CSS pixels and is sharp enough for paper.
function freshPen(canvas, width, height) {
  const ratio = Math.max(2, devicePixelRatio);
  [canvas.width, canvas.height] = [width * ratio, height * ratio];
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  return pen;
}
