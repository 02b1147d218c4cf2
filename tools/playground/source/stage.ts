// The picture: sprites, what they say, the menu, and how the run has ended.
import { Camera } from "./camera";
import { button, element, filler, linkByArrows, part, span } from "./dom";
import { drawSprites, figureHeight } from "./figures";
import type { Player } from "./player";
import type { Scene, Speech, Sprites } from "./protocol";
import { placeName } from "./words";

const noSprites: Sprites = { number: [], name: [], animation: [], x: [], y: [], heading: [] };
const mostCharactersShown = 400;

function shortened(text: string): string {
    return text.length > mostCharactersShown ? `${text.slice(0, mostCharactersShown)}…` : text;
}

/** A heading and an explanation, or nothing while all goes on. */
function outcome({ scene, failure }: Player): string[] {
    if (!scene) return failure ? ["This cannot run", failure] : ["Loading the engine…"];
    const error = scene.output.filter(({ kind }) => kind === "error").at(-1);
    const where = error?.place ? `, at ${placeName(error.place)}` : "";
    if (scene.state === "failed") return [`The script failed${where}`, error?.text ?? ""];
    if (scene.state === "stuck") return [`Nothing can wake the script${where}`, error?.text ?? ""];
    return scene.state === "ended" ? ["The end"] : [];
}

export function setUpStage(player: Player, choose: (option: number) => void): () => void {
    const stage = part("stage");
    const canvas = part<HTMLCanvasElement>("sprites");
    const menu = part("menu");
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;

    const fillBubbles = filler(part("bubbles"), (speeches: Speech[]) =>
        speeches.map(({ speaker, text }) =>
            element("p", { className: "bubble", dir: "auto" }, span("unseen", `${speaker}: `), shortened(text)),
        ),
    );
    const fillCaptions = filler(part("captions"), (speeches: Speech[]) =>
        speeches.map(({ speaker, text }) => element("p", { dir: "auto" }, shortened(speaker ? `${speaker}: ${text}` : text))),
    );
    const fillMenu = filler(menu, (options: string[]) =>
        options.map((text, index) =>
            button("", () => choose(index), element("kbd", { ariaHidden: "true" }, String(index + 1)), shortened(text)),
        ),
    );
    const fillOutcome = filler(part("outcome"), ([heading, detail]: string[]) =>
        heading
            ? [
                  element(
                      "div",
                      { className: detail ? "trouble" : "" },
                      element("h2", {}, heading),
                      !!detail && element("pre", { tabIndex: 0 }, detail),
                  ),
              ]
            : [],
    );
    linkByArrows(menu);

    function showSpeeches({ speeches, sprites }: Pick<Scene, "speeches" | "sprites">, camera: Camera, size: number): void {
        const placeOf = ({ sprite }: Speech): number => sprites.number.indexOf(sprite ?? -1);
        const spoken = speeches.filter((speech) => placeOf(speech) >= 0);
        fillCaptions(speeches.filter((speech) => placeOf(speech) < 0).slice(0, 3));
        fillBubbles(spoken);
        for (const [index, speech] of spoken.entries()) {
            const bubble = part("bubbles").children[index] as HTMLElement;
            const x = camera.x(sprites.x[placeOf(speech)]);
            const left = Math.max(6, Math.min(stage.clientWidth - bubble.offsetWidth - 6, x - bubble.offsetWidth / 2));
            const top = Math.max(4, camera.y(sprites.y[placeOf(speech)]) - figureHeight * size - bubble.offsetHeight - 8);
            bubble.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
            bubble.style.setProperty("--tail", `${x - left}px`);
        }
    }

    /** The focus follows a menu in and out, but never leaves the editor for it. */
    function showMenu(options: string[]): void {
        const hadFocus = menu.contains(document.activeElement);
        const isNew = menu.childElementCount === 0;
        if (!fillMenu(options)) return;
        const next = menu.querySelector("button") ?? part("play");
        const isInvited = isNew && part("transport").contains(document.activeElement);
        if (isInvited || (hadFocus && !menu.contains(document.activeElement))) next.focus({ preventScroll: true });
    }

    function draw(): void {
        const { sprites = noSprites, speeches = [], menu: options = [] } = player.scene ?? {};
        const { clientWidth: width, clientHeight: height } = stage;
        const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
        if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
        context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        context.clearRect(0, 0, width, height);
        const camera = new Camera(sprites, width, height);
        const size = Math.max(0.6, camera.scale * 1.05);
        drawSprites(context, sprites, camera, size);
        showSpeeches({ speeches, sprites }, camera, size);
        showMenu(options);
        fillOutcome(outcome(player));
    }

    player.changed.listen(draw);
    new ResizeObserver(draw).observe(stage);
    return draw;
}
