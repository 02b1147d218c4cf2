// A link holds a whole project after its #, which browsers send to no server. Gzip's checksum tells of any damage.
import { fromBase64, toBase64 } from "./base64";
import { checkedProject, mostCharacters, type Project } from "./project";

const marker = "#project=";
const tooLarge = new Error(`A link may hold ${mostCharacters.toLocaleString("en")} characters of scripts at most.`);

export async function linkTo({ title, main, files }: Project): Promise<string> {
    const text = JSON.stringify({ title, main, files });
    if (text.length > mostCharacters) throw tooLarge;
    const packed = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
    const code = toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    return location.href.split("#")[0] + marker + code;
}

async function unpacked(code: string): Promise<string> {
    const packed = new Blob([fromBase64(code.replaceAll("-", "+").replaceAll("_", "/"))]);
    const reader = packed.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
        text += piece.value;
        if (text.length > mostCharacters) throw tooLarge;
    }
    return text;
}

/** Gives nothing if the address shares nothing. */
export async function projectIn(hash: string): Promise<Project | undefined> {
    if (!hash.startsWith(marker)) return undefined;
    // Mail wraps long lines, and a sentence may end just after a link.
    const code = hash.slice(marker.length).replace(/%[\da-f]{2}|[^\w-]/gi, "");
    const data = await unpacked(code)
        .then(JSON.parse)
        .catch((error) => {
            throw error === tooLarge ? error : new Error("It is damaged, or was cut short when it was copied.");
        });
    return checkedProject(data);
}
