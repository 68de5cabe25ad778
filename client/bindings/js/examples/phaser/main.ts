// Shows the game in Phaser. The link can have `relay` and `lag`, as in ?lag=150.

import Phaser from "phaser";
import { Connection, TURN } from "tickwire";

import coins, { HEIGHT, WIDTH } from "./coins.js";

const COLOURS = [0x5ad9a4, 0xf7768e, 0x7aa2f7, 0xbb9af7, 0xff9e64, 0x7dcfff, 0x9ece6a, 0xe9edf5];

const link = new URLSearchParams(location.search);
const connection = new Connection(coins, link.get("relay") ?? "localhost", { lagMs: Number(link.get("lag")) });
connection.sit("guest");

/** In pixels. A ship that has crossed an edge jumps. */
const between = (before: number, after: number, blend: number): number =>
  (Math.abs(after - before) > HEIGHT / 2 ? after : Phaser.Math.Linear(before, after, blend)) / 100;

class Field extends Phaser.Scene {
  #ships = new Map<number, Phaser.GameObjects.Triangle>();
  #coin!: Phaser.GameObjects.Arc;
  #words!: Phaser.GameObjects.Text;
  #keys?: Phaser.Types.Input.Keyboard.CursorKeys;

  create(): void {
    this.#coin = this.add.circle(-20, -20, 9, 0xf5c451);
    this.#words = this.add.text(12, 10, "", { fontFamily: "sans-serif", fontSize: 15, wordWrap: { width: 600 } });
    this.#keys = this.input.keyboard?.createCursorKeys();
    connection.on("effect", () => this.tweens.add({ targets: this.#coin, scale: { from: 3, to: 1 }, duration: 250 }));
  }

  override update(): void {
    connection.hold(Number(this.#keys?.right.isDown) - Number(this.#keys?.left.isDown) || 0);
    const sight = connection.update();
    if (!sight || connection.failure) return void this.#words.setText(connection.failure ?? "Connecting");

    const { before, after, blend } = sight.predicted;
    this.#coin.setPosition(after.coin.x / 100, after.coin.y / 100);
    this.#ships.forEach((shape) => shape.setVisible(false));
    for (const ship of after.ships) {
      const old = before.ships.find((it) => it.seat === ship.seat) ?? ship;
      const shape = this.#ships.get(ship.seat) ?? this.add.triangle(0, 0, 0, 0, 26, 9, 0, 18, COLOURS[ship.seat]);
      shape.setPosition(between(old.x, ship.x, blend), between(old.y, ship.y, blend));
      shape.setRotation((ship.heading / TURN) * 2 * Math.PI).setVisible(true);
      this.#ships.set(ship.seat, ship.seat === connection.seat ? shape.setStrokeStyle(2, 0xffffff) : shape.setStrokeStyle());
    }
    const scores = sight.players.map(({ seat, name }) => {
      const score = sight.confirmed.after.ships.find((it) => it.seat === seat)?.score;
      return `${seat === connection.seat ? "you" : name}: ${score}`;
    });
    this.#words.setText([`Steer to the coin with ← and →. The round trip is ${connection.roundTripMs} ms.`, ...scores]);
  }
}

const scale = { mode: Phaser.Scale.FIT, autoCenter: Phaser.Scale.CENTER_BOTH, width: WIDTH / 100, height: HEIGHT / 100 };
new Phaser.Game({ scene: Field, scale, backgroundColor: "#151b28", banner: false });
