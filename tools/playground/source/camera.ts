import type { Sprites } from "./protocol";

/** What is always in view, in the stage's own units. */
const home = { left: 0, top: 0, right: 400, bottom: 150 };
/** Sprites further out than this are drawn at the edge. */
const reach = 100_000;
/** The share of the picture in which feet may be. The sky is above it. */
const ground = { left: 0.07, top: 0.36, width: 0.86, height: 0.55 };

function near(coordinate: number): number {
    return Math.max(-reach, Math.min(reach, coordinate));
}

/** Puts every sprite on the ground of a picture, drawing back as far as that needs. */
export class Camera {
    /** Pixels for each unit. */
    readonly scale: number;
    private readonly left: number;
    private readonly top: number;

    constructor(sprites: Sprites, width: number, height: number) {
        const left = near(sprites.x.reduce((least, x) => Math.min(least, x), home.left));
        const right = near(sprites.x.reduce((most, x) => Math.max(most, x), home.right));
        const top = near(sprites.y.reduce((least, y) => Math.min(least, y), home.top));
        const bottom = near(sprites.y.reduce((most, y) => Math.max(most, y), home.bottom));
        this.scale = Math.min((width * ground.width) / (right - left), (height * ground.height) / (bottom - top));
        this.left = width * (ground.left + ground.width / 2) - (this.scale * (left + right)) / 2;
        this.top = height * (ground.top + ground.height / 2) - (this.scale * (top + bottom)) / 2;
    }

    /** The same for a figure, which must not get too small to see. */
    get figureScale(): number {
        return Math.max(0.6, this.scale * 1.05);
    }

    x(across = 0): number {
        return this.left + near(across) * this.scale;
    }

    y(down = 0): number {
        return this.top + near(down) * this.scale;
    }
}
