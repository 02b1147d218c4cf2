// A load report in plain language.
import type { Answer, Fate } from "./protocol";
import { counted } from "./words";

export interface Sentence {
    text: string;
    isTrouble: boolean;
}

function sentenceOf({ fate, count, name, place, reason }: Fate): Sentence {
    const isOne = count === 1;
    const who = isOne ? `The process of ${name}` : `${counted(count, "process", "processes")} of ${name}`;
    const where = place ? ` line ${place.line}${place.file === name ? "" : ` of ${place.file}`}` : "";
    const why = reason ? ` The reason: ${reason}.` : "";
    const texts = {
        unchanged: `${who} ${isOne ? "goes" : "go"} on${where && ` from${where}`}.`,
        moved: `${who} ${isOne ? "goes" : "go"} on in the new script${where && `, from${where}`}.`,
        onOldSource: `${who} ${isOne ? "goes" : "go"} on in the old script${where && `, from its${where}`}, until it is safe to move.${why}`,
        dropped: `${who} could not go on, and ${isOne ? "was" : "were"} stopped.${why}`,
    };
    return { text: texts[fate], isTrouble: fate === "onOldSource" || fate === "dropped" };
}

function changes(files: string[]): string {
    if (files.length <= 1) return `${files[0] ?? "No script"} has changed since the save.`;
    return `These have changed since the save, or import one that has: ${new Intl.ListFormat("en").format(files)}.`;
}

function remarks({ scene, report }: Answer<"load">): Sentence[] {
    const texts = [];
    if (report.changedFiles.length > 0 && scene.speeches.length + scene.menu.length > 0) {
        texts.push("A line or a menu that had begun before the save keeps its old words.");
    }
    if (report.fates.some(({ fate }) => fate === "onOldSource")) texts.push("Restart runs the new script from its beginning.");
    return texts.map((text) => ({ text, isTrouble: false }));
}

export function sentencesOf(loaded: Answer<"load">): Sentence[] {
    const { changedFiles, fates, warnings } = loaded.report;
    if (fates.length + warnings.length === 0) {
        return [{ text: "The scene was over when it was saved, so nothing is left to go on.", isTrouble: true }];
    }
    return [
        { text: changes(changedFiles), isTrouble: false },
        ...warnings.map((text) => ({ text, isTrouble: true })),
        ...fates.map(sentenceOf),
        ...remarks(loaded),
    ];
}
