// Draws a scene's shapes on a 2D canvas. The wasm calls `place`, `ink` and then a shape's method.

// The shell leaves room for a wide face, and these two have much the same widths.
const FONT = '"DejaVu Sans", Verdana, system-ui, sans-serif';
// Of the font's size.
const CAP_HEIGHT = 0.73;
// Text is measured at one size, so that it is cut at the same letter however far a camera zooms.
const MEASURED_PX = 32;
const GLOW_STOPS = 8;
// Particles fade through any number of colours, so each cache starts again at this size.
const MAX_CACHED = 4096;

// Tinted copies of pictures start again at this many pixels.
const MAX_TINTED_PX = 1 << 24;

// What has been decoded, by the id of its file: a picture, or a font's name and the height of its capitals.
const media = new Map();

export async function decodeImage(id, bytes) {
  media.set(id, await createImageBitmap(new Blob([bytes])));
}

export async function decodeFont(id, bytes) {
  const family = `file-${id}`;
  document.fonts.add(await new FontFace(family, bytes).load());
  const context = Object.assign(document.createElement("canvas").getContext("2d"), { font: `100px ${family}` });
  media.set(id, { family, capHeight: context.measureText("H").actualBoundingBoxAscent / 100 });
}

class Cache extends Map {
  obtain(key, make) {
    if (!this.has(key)) {
      if (this.size >= MAX_CACHED) this.clear();
      this.set(key, make(key));
    }
    return this.get(key);
  }
}

const hex = (rgba) => `#${(rgba >>> 0).toString(16).padStart(8, "0")}`;

export class Painter {
  #context;
  #density = 1;
  #placed = [1, 0, 0, 1, 0, 0];
  #rgb = 0;
  #alpha = 1;
  #font = "";
  // What the context holds, since setting a style is dear even when it changes nothing.
  #fillStyle;
  #strokeStyle;
  #colours = new Cache();
  #glows = new Cache();
  #cuts = new Cache();
  #tinted = new Cache();
  #tintedPx = 0;
  // A picture and the part of it to draw.
  #source = null;

  constructor(canvas) {
    this.#context = canvas.getContext("2d", { alpha: false });
  }

  // Clears the canvas, and gives it a pixel for each of the screen's.
  begin(width, height) {
    const context = this.#context;
    const { canvas } = context;
    const [widthPx, heightPx] = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (canvas.width !== widthPx || canvas.height !== heightPx) [canvas.width, canvas.height] = [widthPx, heightPx];
    this.#density = devicePixelRatio;
    this.#font = this.#fillStyle = this.#strokeStyle = "";
    Object.assign(context, { lineCap: "round", lineJoin: "round", globalAlpha: 1, fillStyle: "#0b0f17" });
    context.resetTransform();
    context.fillRect(0, 0, widthPx, heightPx);
  }

  place(x, y, axisX, axisY) {
    const density = this.#density;
    this.#placed = [axisX * density, axisY * density, -axisY * density, axisX * density, x * density, y * density];
    this.#context.setTransform(...this.#placed);
  }

  ink(rgba) {
    this.#rgb = rgba >>> 8;
    this.#alpha = rgba & 0xff;
    this.#context.globalAlpha = this.#alpha / 0xff;
  }

  fill(x, y, width, height, radius) {
    this.#fillWith(this.#colour());
    if (!(radius > 0)) return this.#context.fillRect(x, y, width, height);
    this.#traceRounded(x, y, width, height, radius);
    this.#context.fill();
  }

  outline(x, y, width, height, radius, band) {
    if (2 * band >= Math.min(width, height)) return this.fill(x, y, width, height, radius);
    this.#traceRounded(x + band / 2, y + band / 2, width - band, height - band, Math.max(0, radius - band / 2));
    this.#context.lineJoin = "miter";
    this.#stroke(band);
    this.#context.lineJoin = "round";
  }

  gradient(x, y, width, height, bottomRgba) {
    const context = this.#context;
    const gradient = context.createLinearGradient(0, y, 0, y + height);
    gradient.addColorStop(0, hex((this.#rgb << 8) | this.#alpha));
    gradient.addColorStop(1, hex(bottomRgba));
    this.#fillWith(gradient);
    context.globalAlpha = 1;
    context.fillRect(x, y, width, height);
    context.globalAlpha = this.#alpha / 0xff;
  }

  glow(x, y, radius) {
    const context = this.#context;
    this.#fillWith(this.#glows.obtain(this.#rgb, (rgb) => {
      const gradient = context.createRadialGradient(0, 0, 0, 0, 0, 1);
      for (let stop = 0; stop <= GLOW_STOPS; stop++) {
        const distance = stop / GLOW_STOPS;
        gradient.addColorStop(distance, hex((rgb << 8) | Math.round(0xff * (1 - distance) ** 2)));
      }
      return gradient;
    }));
    context.transform(radius, 0, 0, radius, x, y);
    context.fillRect(-1, -1, 2, 2);
    context.setTransform(...this.#placed);
  }

  polygon(coordinates) {
    this.#fillWith(this.#colour());
    this.#trace(coordinates);
    this.#context.fill();
  }

  line(coordinates, width) {
    // A canvas draws nothing for a line with no length.
    if (coordinates.every((value, index) => value === coordinates[index % 2])) {
      return this.fill(coordinates[0] - width / 2, coordinates[1] - width / 2, width, width, width / 2);
    }
    this.#trace(coordinates);
    this.#stroke(width);
  }

  // A canvas fills rectangles on whole pixels far more quickly than others.
  dots(coordinates, side) {
    const context = this.#context;
    const [axisX, axisY, , , originX, originY] = this.#placed;
    const sidePx = Math.max(1, Math.round(side * Math.hypot(axisX, axisY)));
    const [left, top] = [originX - sidePx / 2, originY - sidePx / 2];
    this.#fillWith(this.#colour());
    context.setTransform(1, 0, 0, 1, 0, 0);
    for (let at = 0; at < coordinates.length; at += 2) {
      const x = coordinates[at], y = coordinates[at + 1];
      context.fillRect(Math.round(left + x * axisX - y * axisY), Math.round(top + x * axisY + y * axisX), sidePx, sidePx);
    }
    context.setTransform(...this.#placed);
  }

  crop(id, x, y, width, height, isNearest) {
    const picture = media.get(id);
    this.#context.imageSmoothingEnabled = !isNearest;
    this.#source = picture && [picture, x, y, width, height];
    if (!picture || this.#rgb === 0xffffff) return;
    if (this.#tintedPx > MAX_TINTED_PX) [this.#tinted, this.#tintedPx] = [new Cache(), 0];
    const tinted = this.#tinted.obtain(`${id} ${x} ${y} ${width} ${height} ${this.#rgb}`, () => this.#tint(Math.ceil(width), Math.ceil(height)));
    this.#source = [tinted, 0, 0, tinted.width, tinted.height];
  }

  image(x, y, width, height, isFlipped) {
    const context = this.#context;
    if (!this.#source) return;
    if (isFlipped) context.transform(-1, 0, 0, 1, 2 * x + width, 0);
    context.drawImage(...this.#source, x, y, width, height);
    if (isFlipped) context.setTransform(...this.#placed);
  }

  #tint(width, height) {
    const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
    this.#tintedPx += width * height;
    context.drawImage(...this.#source, 0, 0, width, height);
    Object.assign(context, { globalCompositeOperation: "multiply", fillStyle: this.#colour() }).fillRect(0, 0, width, height);
    context.globalCompositeOperation = "destination-in";
    context.drawImage(...this.#source, 0, 0, width, height);
    return context.canvas;
  }

  // It is drawn at its size in pixels, as a font does not scale up well from a world's small units.
  text(content, size, isBold, lead, maxWidth, fontId) {
    const face = media.get(fontId);
    const context = this.#context;
    const [axisX, axisY, , , x, y] = this.#placed;
    const scale = Math.hypot(axisX, axisY);
    // Half pixels keep a camera's zoom from making new glyphs in every frame.
    const sizePx = Math.round(size * scale * 2) / 2;
    if (!(sizePx >= 1 && sizePx < Infinity)) return;
    const shown = maxWidth < Infinity ? this.#cut(content, isBold, face, Math.ceil((maxWidth / size) * MEASURED_PX)) : content;
    this.#setFont(isBold, face, sizePx);
    this.#fillWith(this.#colour());
    context.textAlign = ["left", "center", "right"][lead * 2];
    context.setTransform(axisX / scale, axisY / scale, -axisY / scale, axisX / scale, x, y);
    context.fillText(shown, 0, (sizePx * (face?.capHeight ?? CAP_HEIGHT)) / 2);
    context.setTransform(...this.#placed);
  }

  #cut(content, isBold, face, maxWidth) {
    return this.#cuts.obtain(`${isBold} ${face?.family} ${maxWidth} ${content}`, () => {
      this.#setFont(isBold, face, MEASURED_PX);
      const fits = (text) => this.#context.measureText(text).width <= maxWidth;
      if (fits(content)) return content;
      const letters = [...content];
      const shortened = (count) => `${letters.slice(0, count).join("").trimEnd()}…`;
      let [most, tooMany] = [0, letters.length];
      while (tooMany - most > 1) {
        const count = (most + tooMany) >> 1;
        if (fits(shortened(count))) most = count;
        else tooMany = count;
      }
      return fits(shortened(most)) ? shortened(most) : "";
    });
  }

  #setFont(isBold, face, sizePx) {
    const font = face ? `${sizePx}px ${face.family}, ${FONT}` : `${isBold ? "bold " : ""}${sizePx}px ${FONT}`;
    if (font !== this.#font) this.#context.font = this.#font = font;
  }

  #colour() {
    return this.#colours.obtain(this.#rgb, (rgb) => hex((rgb << 8) | 0xff));
  }

  #fillWith(style) {
    if (style !== this.#fillStyle) this.#context.fillStyle = this.#fillStyle = style;
  }

  #stroke(width) {
    const style = this.#colour();
    if (style !== this.#strokeStyle) this.#context.strokeStyle = this.#strokeStyle = style;
    this.#context.lineWidth = width;
    this.#context.stroke();
  }

  #traceRounded(x, y, width, height, radius) {
    const context = this.#context;
    context.beginPath();
    if (2 * radius >= Math.max(width, height)) context.arc(x + radius, y + radius, radius, 0, 2 * Math.PI);
    else context.roundRect(x, y, width, height, radius);
  }

  #trace(coordinates) {
    const context = this.#context;
    context.beginPath();
    for (let at = 0; at < coordinates.length; at += 2) context.lineTo(coordinates[at], coordinates[at + 1]);
  }
}
