// A load report in plain language.
import type { Fate, LoadReport } from "./protocol";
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

export function sentencesOf({ changedFiles, fates, warnings }: LoadReport): Sentence[] {
    const files = new Intl.ListFormat("en").format(changedFiles);
    const changes = files ? `${files} ${changedFiles.length === 1 ? "has" : "have"} changed` : "No script has changed";
    return [
        { text: `${changes} since the save.`, isTrouble: false },
        ...warnings.map((text) => ({ text, isTrouble: true })),
        ...fates.map(sentenceOf),
    ];
}
