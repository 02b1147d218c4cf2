// What is being said: a bubble over each speaker, or a caption where no bubble would do.
import type { Camera } from "./camera";
import { element, filler, part, span } from "./dom";
import { figureHeight } from "./figures";
import type { Speech, Sprites } from "./protocol";
import { shortened } from "./words";

const longestInBubble = 110;
const mostCaptions = 3;
const gap = 6;

const fillBubbles = filler(part("bubbles"), (speeches: Speech[]) =>
    speeches.map(({ speaker, text }) => element("p", { className: "bubble", dir: "auto" }, span("unseen", `${speaker}: `), text)),
);
const fillCaptions = filler(part("captions"), (speeches: Speech[]) =>
    speeches.map(({ speaker, text }) => element("p", { dir: "auto" }, shortened(speaker ? `${speaker}: ${text}` : text))),
);

export function showSpeeches(speeches: Speech[], sprites: Sprites, camera: Camera): void {
    const indexOf = ({ sprite }: Speech): number => sprites.number.indexOf(sprite ?? -1);
    const spoken = speeches.filter((speech) => indexOf(speech) >= 0 && speech.text.length <= longestInBubble);
    fillCaptions(speeches.filter((speech) => !spoken.includes(speech)).slice(0, mostCaptions));
    fillBubbles(spoken);
    const placed: DOMRect[] = [];
    for (const [index, speech] of spoken.entries()) {
        const bubble = part("bubbles").children[index] as HTMLElement;
        const { offsetWidth: width, offsetHeight: height } = bubble;
        const x = camera.x(sprites.x[indexOf(speech)]);
        const left = Math.max(gap, Math.min(part("stage").clientWidth - width - gap, x - width / 2));
        let top = camera.y(sprites.y[indexOf(speech)]) - figureHeight * camera.figureScale - height - gap;
        for (const other of placed.sort((one, another) => another.top - one.top)) {
            const overlaps = left < other.right && other.left < left + width && top < other.bottom && other.top < top + height;
            if (overlaps) top = other.top - height - gap;
        }
        // With no room above, it goes under the speaker's name.
        const isBelow = top < 0;
        if (isBelow) top = camera.y(sprites.y[indexOf(speech)]) + 28;
        bubble.classList.toggle("below", isBelow);
        placed.push(new DOMRect(left, top, width, height));
        bubble.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
        bubble.style.setProperty("--tail", `${x - left}px`);
    }
}
