import type { Project } from "./project";

/** Something that the visitor has done. */
export type Deed = "run" | "step" | "rewind" | "choose" | "language" | "save" | "edit" | "load" | "explore" | "follow";

export interface Example extends Project {
    folder: string;
    lesson: string;
    steps: { deed: Deed; text: string; beforeTick?: number }[];
}

/** The build puts ../examples here. */
declare const EXAMPLES: [Example, ...Example[]];

export const examples = EXAMPLES;
