// The picture: sprites, what they say, the menu, and how the run has ended.
import { Camera } from "./camera";
import { button, element, filler, linkByArrows, part } from "./dom";
import { drawSprites, sideBySide } from "./figures";
import type { Player } from "./player";
import type { Speech, Sprites } from "./protocol";
import { showSpeeches } from "./speeches";
import { placeName, shortened } from "./words";

const noSprites: Sprites = { number: [], name: [], animation: [], x: [], y: [], heading: [] };

/** A heading and an explanation, or nothing while all goes on. */
function outcome({ scene, failure }: Player): string[] {
    if (!scene) return failure ? ["This cannot run", failure] : ["Loading the engine…"];
    const error = scene.output.filter(({ kind }) => kind === "error").at(-1);
    const where = error?.place ? `, at ${placeName(error.place)}` : "";
    if (scene.state === "failed") return [`The script failed${where}`, error?.text ?? ""];
    if (scene.state === "stuck") return [`Nothing can wake the script${where}`, error?.text ?? ""];
    return scene.state === "ended" ? ["The end"] : [];
}

function outcomeCard([heading, detail]: string[]): Node[] {
    if (!heading) return [];
    const explanation = !!detail && element("pre", { tabIndex: 0 }, detail);
    return [element("div", { className: detail ? "trouble" : "" }, element("h2", {}, heading), explanation)];
}

/** The line before a menu is often its question, so it stays in view, unless it was said in another language. */
function speechesOf({ scene, languageChangedAt }: Player): Speech[] {
    if (scene?.state !== "choosing" || scene.speeches.length > 0) return scene?.speeches ?? [];
    const last = scene.output.at(-1);
    return last?.kind === "line" && last.tick > languageChangedAt ? [{ sprite: null, speaker: "", text: last.text }] : [];
}

export function setUpStage(player: Player, choose: (option: number) => void): () => void {
    const stage = part("stage");
    const canvas = part<HTMLCanvasElement>("sprites");
    const menu = part("menu");
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;

    const fillOutcome = filler(part("outcome"), outcomeCard);
    const fillMenu = filler(menu, (options: string[]) =>
        options.map((text, index) =>
            button("", () => choose(index), element("kbd", { ariaHidden: "true" }, String(index + 1)), shortened(text)),
        ),
    );
    linkByArrows(menu);
    // The second click of a double one must not answer the next menu.
    menu.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });

    /** The focus follows a menu in from the stage's buttons, and out again. */
    function showMenu(options: string[]): void {
        const hadFocus = menu.contains(document.activeElement);
        const isNew = menu.childElementCount === 0;
        if (!fillMenu(options)) return;
        const next = menu.querySelector("button") ?? part("play");
        const isInvited = isNew && document.activeElement?.matches("#transport button");
        if (isInvited || (hadFocus && !menu.contains(document.activeElement))) next.focus({ preventScroll: true });
    }

    function draw(): void {
        const sprites = sideBySide(player.scene?.sprites ?? noSprites);
        const { clientWidth: width, clientHeight: height } = stage;
        const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
        if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
        context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        context.clearRect(0, 0, width, height);
        const camera = new Camera(sprites, width, height);
        drawSprites(context, sprites, camera);
        showSpeeches(speechesOf(player), sprites, camera);
        showMenu(player.scene?.menu ?? []);
        fillOutcome(outcome(player));
    }

    player.changed.listen(draw);
    new ResizeObserver(draw).observe(stage);
    return draw;
}
