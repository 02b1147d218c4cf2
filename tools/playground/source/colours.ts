// Colours for scripts and catalogues. They go by tokens alone, so half-typed text has them too.
import { HighlightStyle, indentUnit, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const reserved = /^(?:break|catch|const|continue|defer|else|fn|for|if|import|in|return|spawn|throw|try|var|while)$/;
const constants = /^(?:true|false|nil|self|args)$/;
/** These are names too, except before what is given here. */
const followers = new Map([
    ...["together", "race"].map((word) => [word, /^\s*(?:\{|for\b|$)/] as const),
    ...["choose", "sequence", "cycle", "shuffle"].map((word) => [word, /^\s*(?:[{@]|$)/] as const),
    ...["struct", "goto", "renamed", "to", "as"].map((word) => [word, /^\s+(?!in\b)[\p{L}_$]/u] as const),
    ["once", /^\s*(?:[{@"`]|for\b|$)/],
    ["match", /^\s*\(.*\)\s*(?:\{|$)/],
]);

/** What is open, innermost last: a block, a comment, a string, the code in a string's braces, or an arm of a plural. */
type Nesting = ("{" | "/*" | '"' | "`" | "code" | "arms" | "arm")[];

function words(stream: StringStream, open: Nesting): string {
    const closer = open.at(-1) === "arm" ? "}" : open.at(-1);
    if (stream.match(/^\\(?:u\{\w*\}|.)/)) return "escape";
    const character = stream.next();
    if (character === "{") {
        open.push("code");
        return "escape";
    }
    if (character === closer) open.pop();
    return character === "}" ? "escape" : "string";
}

function name(word: string, rest: string, isMember: boolean): string | null {
    if (!isMember && (reserved.test(word) || followers.get(word)?.test(rest))) return "keyword";
    if (!isMember && constants.test(word)) return "atom";
    if (/^\s*\(/.test(rest)) return "variableName.function";
    return /^\s*:\s*["`].*(?:;\s*(?:\}\s*)*(?:\/\/.*)?$|["`]\s*[@#])/.test(rest) ? "className" : null;
}

function code(stream: StringStream, open: Nesting): string | null {
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match("/*")) {
        open.push("/*");
        return "comment";
    }
    if (open.at(-1) === "code" && stream.match(/^,\s*(?:plural|select)\s*,/)) {
        open.splice(-1, 1, "arms");
        return "keyword";
    }
    if (stream.match(/^(?:0x[\da-f_]+|\d[\d_]*(?:\.\d[\d_]*)?(?:e[+-]?\d+)?)/i)) return "number";
    if (stream.match(/^(?:@[\p{L}\p{N}_]*|#[^\s;,(){}[\]"`]+)/u)) return "labelName";
    if (stream.match(/^\$[\p{L}\p{N}_]+/u)) return "atom";
    if (stream.match(/^[\p{L}_][\p{L}\p{N}_]*/u)) {
        const isMember = /(?<!\.)\.$/.test(stream.string.slice(Math.max(0, stream.start - 2), stream.start));
        return name(stream.current(), stream.string.slice(stream.pos, stream.pos + 400), isMember);
    }
    const character = stream.next();
    if (character === '"' || character === "`") {
        open.push(character);
        return "string";
    }
    if (character === "{") {
        open.push(open.at(-1) === "arms" ? "arm" : "{");
        return open.at(-1) === "arm" ? "escape" : null;
    }
    return character === "}" && (open.pop() ?? "{") !== "{" ? "escape" : null;
}

const script = StreamLanguage.define<{ open: Nesting }>({
    startState: () => ({ open: [] }),
    token(stream, { open }) {
        // A string in quotes ends with its line.
        if (stream.sol() && open.includes('"')) open.length = open.indexOf('"');
        const innermost = open.at(-1);
        if (innermost === '"' || innermost === "`" || innermost === "arm") return words(stream, open);
        if (innermost !== "/*") return code(stream, open);
        if (stream.match(/^.*?\*\//)) open.pop();
        else stream.skipToEnd();
        return "comment";
    },
    indent: ({ open }, after, { unit }) => (open.filter((what) => what === "{").length - Number(after.startsWith("}"))) * unit,
    languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*\}$/, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
});

const catalogue = StreamLanguage.define({
    token(stream) {
        if (stream.match(/^#.*/)) return "comment";
        if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
        if (stream.match(/^msg\w+/)) return "keyword";
        stream.next();
        return null;
    },
    languageData: { commentTokens: { line: "#" } },
});

const style = HighlightStyle.define([
    { tag: tags.keyword, class: "keyword" },
    { tag: tags.string, class: "string" },
    { tag: tags.comment, class: "comment" },
    { tag: [tags.number, tags.atom, tags.escape, tags.labelName], class: "constant" },
    { tag: tags.function(tags.variableName), class: "function" },
    { tag: tags.className, class: "speaker" },
]);

export function coloursFor(file: string): Extension {
    return [file.endsWith(".po") ? catalogue : script, syntaxHighlighting(style), indentUnit.of("    ")];
}
