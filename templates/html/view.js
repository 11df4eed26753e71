// The objects on a plane. It draws what it is told, and keeps no state but the layout.
const PLACES = 1000;
const MOST_LABELS = 150;
const shapes = new Map(Object.values(clusters).map(({ shape }) => [shape, new Path2D(shape)]));
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

class View {
  constructor(canvas) {
    Object.assign(this, { canvas, x: [], y: [] });
  }

  // `ringed` and `chosen` hold slots. With a code for `alone`, the other clusters are pale.
  draw(plane, codes, { alone, ringed = [], chosen = [] }) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    // Twice the pixels are sharp enough for paper.
    const ratio = Math.max(2, devicePixelRatio);
    [this.canvas.width, this.canvas.height] = [width * ratio, height * ratio];
    const pen = (this.pen = this.canvas.getContext("2d"));
    pen.scale(ratio, ratio);
    this.family = getComputedStyle(this.canvas).fontFamily;
    this.radius = Math.min(4, Math.max(1.7, 0.16 * Math.sqrt((width * height) / codes.length)));
    this.drawAxes(plane, width, height);

    const every = [...codes.keys()];
    const strong = every.filter((slot) => alone === undefined || codes[slot] === alone);
    if (alone !== undefined) this.drawObjects(every, codes, 0.13, themed("soft"));
    this.drawObjects(strong, codes, 0.85);
    // Thousands of full rings would hide the clusters under them.
    if (ringed.length > 150) this.drawRings(ringed, 1.5, 0.5, themed("ink"));
    else this.drawRings(ringed, 3, 1.2, themed("ink"));
    this.drawLabels(strong, codes, width);
    this.drawObjects(chosen, codes, 1);
    this.drawRings(chosen, 8, 6, themed("card"));
    this.drawRings(chosen, 8, 2.5, themed("ink"));
  }

  drawObjects(slots, codes, opacity, colour) {
    const { pen } = this;
    const [plain, size] = [pen.getTransform(), this.radius / 10];
    pen.globalAlpha = opacity;
    for (const slot of slots) {
      const cluster = clusters[codes[slot]];
      pen.transform(size, 0, 0, size, this.x[slot], this.y[slot]);
      pen.fillStyle = colour ?? cluster.colour;
      pen.fill(shapes.get(cluster.shape));
      pen.setTransform(plain);
    }
    pen.globalAlpha = 1;
  }

  drawRings(slots, room, thickness, colour) {
    const { pen } = this;
    [pen.lineWidth, pen.strokeStyle] = [thickness, colour];
    for (const slot of slots) {
      pen.beginPath();
      pen.arc(this.x[slot], this.y[slot], this.radius + room, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  // A name stands on its cluster, the largest first, unless it would cover another name.
  drawLabels(slots, codes, width) {
    const { pen } = this;
    const groups = [...Map.groupBy(slots.filter((slot) => codes[slot] >= 0), (slot) => codes[slot])];
    groups.sort((a, b) => b[1].length - a[1].length);
    Object.assign(pen, { font: `700 13px ${this.family}`, textAlign: "center", lineWidth: 4, lineJoin: "round" });
    [pen.strokeStyle, pen.fillStyle] = [themed("card"), themed("ink")];
    const taken = [];
    for (const [code, members] of groups.slice(0, MOST_LABELS)) {
      const { name } = clusters[code];
      const [middle, half] = [this.middleOf(members), pen.measureText(name).width / 2 + 2];
      const x = Math.min(Math.max(this.x[middle], half), width - half);
      const isFree = (y) => y > 6 && taken.every((box) => Math.abs(box.x - x) > box.half + half || Math.abs(box.y - y) > 13);
      const y = [0, -14, 14].map((shift) => this.y[middle] + shift).find(isFree);
      if (y === undefined) continue;
      taken.push({ x, y, half });
      pen.strokeText(name, x, y);
      pen.fillText(name, x, y);
    }
  }

  // A member, because the middle of a ring or of two islands is empty.
  middleOf(slots) {
    const median = (places) => Float64Array.from(slots, (slot) => places[slot]).sort()[slots.length >> 1];
    return this.nearest(slots, median(this.x), median(this.y)).slot;
  }

  nearest(slots, x, y) {
    const distances = slots.map((slot) => Math.hypot(this.x[slot] - x, this.y[slot] - y));
    const distance = Math.min(...distances);
    return { slot: slots[distances.indexOf(distance)], distance };
  }

  rowAt({ offsetX, offsetY }) {
    const { slot, distance } = this.nearest([...this.x.keys()], offsetX, offsetY);
    return distance <= 14 ? data.drawn[slot] : null;
  }

  // Only the user's own columns have names and ticks.
  drawAxes({ across, up, toScale }, width, height) {
    const { pen } = this;
    pen.font = `11.5px ${this.family}`;
    const left = up.ticks ? 26 + Math.max(0, ...up.ticks.map(([, text]) => pen.measureText(text).width)) : 1;
    const [roomX, roomY] = [width - left - 1, height - (across.ticks ? 42 : 6)];
    const scale = Math.min(roomX / across.span, roomY / up.span);
    const [w, h] = toScale ? [scale * across.span, scale * up.span] : [roomX, roomY];
    const [west, south] = [left + (roomX - w) / 2, 4 + (roomY + h) / 2];
    this.x = across.places.map((place) => west + (w * place) / PLACES);
    this.y = up.places.map((place) => south - (h * place) / PLACES);

    [pen.strokeStyle, pen.fillStyle] = [themed("rule"), themed("soft")];
    pen.strokeRect(west, south - h, w, h);
    [pen.textBaseline, pen.textAlign] = ["middle", "right"];
    let taken = Infinity;
    for (const [percent, text] of up.ticks ?? []) {
      const y = south - (h * percent) / 100;
      if (y > taken) continue;
      pen.strokeRect(west, y, 5, 0);
      pen.fillText(text, west - 5, y);
      taken = y - 15;
    }
    [pen.textAlign, taken] = ["center", 0];
    for (const [percent, text] of across.ticks ?? []) {
      const [x, half] = [west + (w * percent) / 100, pen.measureText(text).width / 2];
      if (x - half < taken || x + half > width) continue;
      pen.strokeRect(x, south - 5, 0, 5);
      pen.fillText(text, x, south + 11);
      taken = x + half + 8;
    }
    pen.fillStyle = themed("ink");
    pen.fillText(across.name ?? "", west + w / 2, south + 30, roomX);
    pen.rotate(-Math.PI / 2);
    pen.fillText(up.name ?? "", h / 2 - south, west - left + 8, roomY);
    pen.rotate(Math.PI / 2);
  }

  // A canvas follows neither its size nor the style sheet by itself.
  keepDrawn(redraw) {
    new ResizeObserver(redraw).observe(this.canvas);
    for (const query of ["(prefers-color-scheme: dark)", "print"]) matchMedia(query).addEventListener("change", redraw);
    for (const kind of ["beforeprint", "afterprint"]) addEventListener(kind, redraw);
  }
}

// The pictures are drawn before the print styles apply, so they need paper's colours early.
addEventListener("beforeprint", () => document.documentElement.classList.add("printing"));
addEventListener("afterprint", () => document.documentElement.classList.remove("printing"));
