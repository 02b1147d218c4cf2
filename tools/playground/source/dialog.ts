import { button, element } from "./dom";

interface Question {
    title: string;
    text: string;
    /** The first is the one that Enter gives. */
    answers: string[];
    field?: HTMLInputElement;
    dismissal?: string;
}

/** Gives the answer that was picked, or an empty one. */
export function ask({ title, text, answers, field, dismissal = "Cancel" }: Question): Promise<string> {
    const dialog = element("dialog", { ariaLabel: title });
    const buttons = answers.map((value, index) => element("button", { value, className: index ? "" : "primary" }, value));
    const dismiss = button("quiet", () => dialog.close(), dismissal);
    const footer = element("footer", {}, ...buttons, dismiss);
    const form = element("form", { method: "dialog" }, element("h2", {}, title), element("p", {}, text), field ?? false, footer);
    dialog.append(form);
    document.body.append(dialog);
    dialog.showModal();
    field?.select();
    return new Promise((resolve) => {
        dialog.onclose = () => {
            dialog.remove();
            resolve(dialog.returnValue);
        };
    });
}

/** It cannot be submitted while `faultOf` finds a fault. */
export function nameField(value: string, faultOf: (name: string) => string | undefined): HTMLInputElement {
    const field = element("input", { value, ariaLabel: "Name", required: true, spellcheck: false, autocapitalize: "off" });
    const check = (): void => field.setCustomValidity(faultOf(field.value.trim()) ?? "");
    field.oninput = check;
    check();
    return field;
}
