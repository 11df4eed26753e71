// The objects on their plane. It draws what it is told, and keeps no state but the layout.
class View {
  constructor(canvas, data) {
    Object.assign(this, { canvas, data, x: [], y: [] });
    this.radius = Math.min(4, Math.max(1.8, 60 / Math.sqrt(data.ids.length)));
  }

  draw(codes, marked, alone, pointed) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const pen = freshPen(this.canvas, width, height);
    pen.font = `11.5px ${getComputedStyle(this.canvas).fontFamily}`;
    this.drawAxes(pen, width, height);
    const { x, y, radius } = this;
    // Backwards, so that the suspects lie on top.
    for (let object = codes.length - 1; object >= 0; object--) {
      pen.globalAlpha = alone === null || alone === codes[object] ? 0.85 : 0.07;
      drawObject(pen, this.data, codes[object], x[object], y[object], radius);
    }
    pen.strokeStyle = themed("ink");
    for (const [mark, objects] of Object.entries(marked)) {
      // Thousands of full rings would hide the clusters under them.
      const crowded = objects.length > 150;
      [pen.globalAlpha, pen.lineWidth] = crowded ? [0.5, 0.6] : [0.9, 1.2];
      for (const object of objects) {
        outline(pen, MARKS[mark], x[object], y[object], radius + (crowded ? 1.5 : 3.5));
        pen.stroke();
      }
      pen.globalAlpha = 1;
      for (const object of objects) drawObject(pen, this.data, codes[object], x[object], y[object], radius);
    }
    if (pointed === null) return;
    [pen.globalAlpha, pen.lineWidth, pen.strokeStyle] = [1, 3, themed("accent")];
    outline(pen, CIRCLE, x[pointed], y[pointed], radius + 9);
    pen.stroke();
  }

  drawAxes(pen, width, height) {
    const [across, up] = this.data.axes;
    const left = 26 + Math.max(0, ...up.ticks.map(([, text]) => pen.measureText(text).width));
    const [roomX, roomY] = [width - left - 10, height - 42];
    const scale = Math.min(roomX / across.span, roomY / up.span);
    const [w, h] = this.data.toScale ? [scale * across.span, scale * up.span] : [roomX, roomY];
    const [west, south] = [left + (roomX - w) / 2, 4 + (roomY + h) / 2];
    const toX = (place) => west + (w * place) / 100;
    const toY = (place) => south - (h * place) / 100;
    [this.x, this.y] = [across.places.map(toX), up.places.map(toY)];

    [pen.strokeStyle, pen.fillStyle] = [themed("rule"), themed("soft")];
    pen.strokeRect(west, south - h, w, h);
    [pen.textBaseline, pen.textAlign] = ["middle", "right"];
    for (const [place, text] of up.ticks.filter((_, i) => h > 100 || i % 2 === 0)) {
      pen.strokeRect(west, toY(place), 5, 0);
      pen.fillText(text, west - 5, toY(place));
    }
    pen.textAlign = "center";
    let taken = -Infinity;
    for (const [place, text] of across.ticks) {
      const half = pen.measureText(text).width / 2 + 4;
      if (toX(place) - half < taken) continue;
      pen.strokeRect(toX(place), south - 5, 0, 5);
      pen.fillText(text, toX(place), south + 11);
      taken = toX(place) + half;
    }
    pen.fillText(across.name, west + w / 2, south + 30, roomX);
    pen.rotate(-Math.PI / 2);
    pen.fillText(up.name, h / 2 - south, west - left + 8, roomY);
    pen.rotate(Math.PI / 2);
  }

  objectAt(x, y) {
    const distances = this.x.map((_, object) => Math.hypot(this.x[object] - x, this.y[object] - y));
    const least = Math.min(...distances);
    return least <= 14 ? distances.indexOf(least) : null;
  }
}
