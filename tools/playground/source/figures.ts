// Draws the sprites. A figure's coat goes by its number, so that neighbours differ, and its face by its name.
import type { Camera } from "./camera";
import type { Sprites } from "./protocol";

const coats = ["#d9534a", "#3d7fd6", "#e2a02e", "#2fa08a", "#9662d1", "#d96aa0", "#e07b39", "#6474a8"];
const skins = ["#f3cfb0", "#dba67c", "#a9714b", "#f0bf9a", "#7d5236"];
const hairs = ["#3a2a24", "#8a4b24", "#d8b45a", "#20222e", "#b9bcc6", "#b5482a", "#5b3d2c"];

/** More than these are drawn small, and with no names. */
const mostInDetail = 60;
export const figureHeight = 40;
const spacing = 70;

function pick(colours: string[], name: string): string {
    let hash = 7;
    for (const character of name.slice(0, 40)) hash = (hash * 37 + (character.codePointAt(0) ?? 0)) % 65_521;
    return colours[hash % colours.length] ?? "";
}

function fill(context: CanvasRenderingContext2D, colour: string, path: string): void {
    context.fillStyle = colour;
    context.fill(new Path2D(path));
}

/** Its feet are at the origin, and it faces right. */
function drawFigure(context: CanvasRenderingContext2D, name: string, number: number, stride: number): void {
    fill(context, "#0000002e", "M-10 0a10 3 0 0 0 20 0a10 3 0 0 0-20 0");
    context.strokeStyle = "#2c2a3a";
    context.lineWidth = 3.4;
    context.lineCap = "round";
    context.stroke(new Path2D(`M-2.5-10L${-2.5 + stride * 5} -1.5M2.5-10L${2.5 - stride * 5} -1.5`));
    context.translate(0, -Math.abs(stride) * 1.2);
    fill(context, coats[number % coats.length] ?? "", "M-8-8q0-17 8-17q8 0 8 17q-8 3-16 0");
    context.strokeStyle = "#00000030";
    context.stroke(new Path2D(`M-1-19L${-1 - stride * 4} -12`));
    fill(context, pick(skins, name), "M-7.5-30a7.5 7.5 0 0 0 15 0a7.5 7.5 0 0 0-15 0");
    fill(context, pick(hairs, name), "M-6-24.5q-6-13 5-14.5q8-.5 9 7q-6 0-10-3q1 7-4 10.5");
    fill(context, "#20222e", "M.5-29.5a1 1.3 0 0 0 2 0a1 1.3 0 0 0-2 0M4.5-29.5a1 1.3 0 0 0 2 0a1 1.3 0 0 0-2 0");
}

function drawCrowd(context: CanvasRenderingContext2D, sprites: Sprites, camera: Camera): void {
    const width = camera.figureScale * Math.max(1.6, 60 / Math.sqrt(sprites.x.length));
    for (const [turn, coat] of coats.entries()) {
        context.fillStyle = coat;
        sprites.number.forEach((number, index) => {
            if (number % coats.length !== turn) return;
            context.fillRect(
                camera.x(sprites.x[index]) - width / 2,
                camera.y(sprites.y[index]) - width * 1.7,
                width,
                width * 1.7,
            );
        });
    }
}

/** One that stands still looks towards the others. */
function facing(sprites: Sprites, index: number): number {
    const middle = sprites.x.reduce((sum, x) => sum + x, 0) / sprites.x.length;
    return sprites.heading[index] || ((sprites.x[index] ?? 0) > middle ? -1 : 1);
}

/** Those that stand on one spot are shown in a row. That is where all stay in a story that moves nobody. */
export function sideBySide(sprites: Sprites): Sprites {
    if (sprites.x.length > mostInDetail) return sprites;
    const counts = new Map<string, number>();
    const x = sprites.x.map((across, index) => {
        if (sprites.heading[index]) return across;
        const spot = `${across} ${sprites.y[index]}`;
        const before = counts.get(spot) ?? 0;
        counts.set(spot, before + 1);
        return across + before * spacing;
    });
    return { ...sprites, x };
}

/** Names take the canvas's own colour and font. */
export function drawSprites(context: CanvasRenderingContext2D, sprites: Sprites, camera: Camera): void {
    if (sprites.x.length > mostInDetail) {
        drawCrowd(context, sprites, camera);
        return;
    }
    const size = camera.figureScale;
    const { color, fontFamily } = getComputedStyle(context.canvas);
    const farthestFirst = [...sprites.y.entries()].sort(([, one], [, other]) => one - other);
    for (const [index, down] of farthestFirst) {
        const name = sprites.name[index] ?? "";
        const animation = sprites.animation[index];
        const across = sprites.x[index] ?? 0;
        const label = (animation ? `${name} · ${animation}` : name).slice(0, 40);
        context.save();
        context.translate(camera.x(across), camera.y(down));
        Object.assign(context, { fillStyle: color, font: `600 11px ${fontFamily}`, textAlign: "center" });
        context.fillText(label, 0, 3 * size + 12);
        context.scale(size * facing(sprites, index), size);
        drawFigure(context, name, sprites.number[index] ?? 0, sprites.heading[index] ? Math.sin((across + down * 0.6) / 5) : 0);
        context.restore();
    }
}
