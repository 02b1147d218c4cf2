// Holds one engine, off the page's thread.
import type { Command } from "./protocol";

interface Module {
    answer(command: Command, request: string): string;
}

const address = new URL("engine.mjs", import.meta.url).href;
const loading: Promise<Module> = import(address).then((engine) => engine.default());

loading.then(
    () => postMessage("ready"),
    (error) => reportError(error),
);

self.onmessage = async ({ data }: MessageEvent<{ command: Command; request: string }>) => {
    try {
        postMessage((await loading).answer(data.command, data.request));
    } catch (error) {
        // A rejected promise would not reach the page.
        reportError(error);
    }
};
