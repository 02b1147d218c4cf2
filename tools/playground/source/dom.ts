// Text reaches the page only as text nodes, so nothing that a script says can become markup.

type Child = Node | string | false;

export function element<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    properties: Partial<HTMLElementTagNameMap[Tag]> = {},
    ...children: Child[]
): HTMLElementTagNameMap[Tag] {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.filter((child) => child !== false));
    return made;
}

export function span(className: string, text: string): HTMLSpanElement {
    return element("span", { className }, text);
}

/** Messages and docs mark code with backticks. */
export function prose(text: string): Child[] {
    return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));
}

export function button(className: string, onclick: () => void, ...children: Child[]): HTMLButtonElement {
    return element("button", { type: "button", className, onclick }, ...children);
}

/** One of the elements of index.html. */
export function part<Type extends HTMLElement = HTMLElement>(id: string): Type {
    return document.getElementById(id) as Type;
}

/** Gives a function that fills `parent` anew only when the data differs, so that focus and selection last. */
export function filler<Data>(parent: HTMLElement, make: (data: Data) => Node[]): (data: Data) => boolean {
    let shown = "";
    return (data) => {
        const next = JSON.stringify(data);
        if (next === shown) return false;
        shown = next;
        const focused = [...parent.querySelectorAll("button")].indexOf(document.activeElement as HTMLButtonElement);
        parent.replaceChildren(...make(data));
        parent.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
        return true;
    };
}

/** Lets the arrow keys move between the buttons of a group. */
export function linkByArrows(group: HTMLElement, arrive: (button: HTMLButtonElement) => void = () => {}): void {
    const steps: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
    group.addEventListener("keydown", (event) => {
        const buttons = [...group.querySelectorAll("button")];
        const step = steps[event.key];
        const next = step && buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + step) % buttons.length);
        if (!next) return;
        event.preventDefault();
        next.focus();
        arrive(next);
    });
}
