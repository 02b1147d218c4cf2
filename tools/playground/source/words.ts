import type { Place } from "./protocol";

export function counted(count: number, one: string, many = `${one}s`): string {
    return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

export function placeName(place: Place): string {
    return `${place.file}:${place.line}`;
}

export function reasonOf(error: unknown): string {
    return error instanceof Error ? error.message : String(error);
}

export function shortened(text: string): string {
    const most = 400;
    return text.length > most ? `${text.slice(0, most)}…` : text;
}
