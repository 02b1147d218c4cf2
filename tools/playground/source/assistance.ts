// Completion and hovers, from the language server's own code.
import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { element, prose } from "./dom";
import type { Engine } from "./engine";
import type { Description, Files } from "./protocol";

function card({ heading, doc }: Description): HTMLElement {
    return element("div", { className: "card" }, element("pre", {}, heading), doc !== "" && element("p", {}, ...prose(doc)));
}

/** It is silent when the engine fails, as the check that follows each edit says why. */
export function assistance(engine: Engine, file: string, files: () => Files): Extension {
    async function complete(context: CompletionContext): Promise<CompletionResult | null> {
        if (!context.explicit && !context.matchBefore(/(?:[\p{L}_$][\p{L}\p{N}_]*|[\p{L}_)\]]\d*\.)$/u)) return null;
        const found = await engine.ask("complete", { files: files(), file, offset: context.pos }).catch(() => null);
        if (!found) return null;
        const options = found.items.map((item) => ({
            label: item.label,
            detail: item.kind,
            info: () => (item.heading ? card(item) : null),
        }));
        return { from: found.from, options, validFor: /^[\p{L}\p{N}_]*$/u };
    }

    const hover = hoverTooltip(async (_, offset) => {
        const found = await engine.ask("describe", { files: files(), file, offset }).catch(() => null);
        return found && { pos: found.from, end: found.to, above: true, create: () => ({ dom: card(found) }) };
    });

    return file.endsWith(".bide") ? [autocompletion({ override: [complete], icons: false }), hover] : [];
}
