// Plays the workspace's scripts in real time.
import { Engine, EngineFailure } from "./engine";
import { areSame, languagesOf } from "./project";
import type { Answer, Files, Path, Scene } from "./protocol";
import { Signal } from "./signal";
import { reasonOf } from "./words";
import type { Workspace } from "./workspace";

export const ticksPerSecond = 60;
const ticksPerLine = 30;
/** Ticks that a slow script falls behind by are forgiven beyond this. */
const mostTicksOwed = 6;

/** The stage gives a line half a second, so the clock is slowed until it can be read. Walkers must still be seen to walk. */
function pace({ speeches, sprites }: Scene): number {
    if (speeches.length === 0) return 1;
    const seconds = Math.min(6, 1 + Math.max(...speeches.map(({ text }) => text.length)) / 25);
    return Math.max(ticksPerLine / ticksPerSecond / seconds, sprites.heading.some(Boolean) ? 0.3 : 0);
}

export class Player {
    scene: Scene | undefined;
    /** Why there is no scene. */
    failure = "";
    isPlaying = false;
    language = "";
    /** The tick of that, in this run. */
    languageChangedAt = -1;
    /** Those that are running. */
    files: Files = {};
    readonly started = new Signal();
    readonly changed = new Signal();

    private readonly engine = new Engine();
    private unanswered = 0;
    private ticksOwed = 0;
    private wantedTick: number | undefined;

    constructor(private readonly workspace: Workspace) {
        let last = 0;
        const frame = (now: number): void => {
            this.update((now - last) / 1000);
            last = now;
            requestAnimationFrame(frame);
        };
        requestAnimationFrame(frame);
    }

    get isOver(): boolean {
        return this.scene?.state !== "running" && this.scene?.state !== "choosing";
    }

    get isOutdated(): boolean {
        return !areSame(this.files, this.workspace.files);
    }

    play(isPlaying: boolean): void {
        this.isPlaying = isPlaying && !this.isOver;
        this.changed.send();
    }

    /** A script that does not compile leaves no scene, and its error as the failure. */
    async start(isPlaying: boolean, path: Path = { seed: 0, choices: [] }): Promise<void> {
        const { files, main } = this.workspace.project;
        this.isPlaying = false;
        this.wantedTick = undefined;
        this.languageChangedAt = -1;
        this.started.send();
        await this.show(this.engine.ask("start", { files, file: main, language: this.languageFor(files), path })).catch((error) =>
            this.fail(error),
        );
        this.files = files;
        this.play(isPlaying);
    }

    step(): Promise<void> {
        this.play(false);
        return this.show(this.engine.ask("advance", { ticks: 1, milliseconds: 1000 }));
    }

    skip(): Promise<void> {
        return this.show(this.engine.ask("skip", { milliseconds: 1000 }));
    }

    async choose(option: number): Promise<void> {
        // The menu that is on show may have been answered already.
        if (this.unanswered > 0) return;
        await this.show(this.engine.ask("choose", { option }));
        this.play(true);
    }

    /** A drag asks far more often than the engine answers, so only the latest wish is kept. */
    rewind(tick: number): void {
        this.isPlaying = false;
        this.wantedTick = tick;
    }

    get isRewinding(): boolean {
        return this.wantedTick !== undefined;
    }

    async setLanguage(language: string): Promise<void> {
        this.language = language;
        this.languageChangedAt = this.scene?.tick ?? -1;
        if (this.scene) await this.show(this.engine.ask("setLanguage", { language }));
    }

    /** Gives the save, and the tick that it was made in. */
    async save(): Promise<{ save: string; tick: number }> {
        this.play(false);
        const save = await this.engine.ask("save", {});
        return { save, tick: this.scene?.tick ?? 0 };
    }

    async load(save: string): Promise<Answer<"load">> {
        const { files } = this.workspace;
        this.wantedTick = undefined;
        const loading = this.engine.ask("load", { files, save, language: this.languageFor(files) });
        await this.show(loading.then(({ scene }) => scene));
        this.files = files;
        this.play(true);
        return loading;
    }

    /** Its catalogue may have been deleted. */
    private languageFor(files: Files): string {
        if (![...languagesOf(files), "pseudo"].includes(this.language)) this.language = "";
        return this.language;
    }

    private update(seconds: number): void {
        if (this.isPlaying && this.scene?.state === "running") {
            this.ticksOwed = Math.min(mostTicksOwed, this.ticksOwed + seconds * ticksPerSecond * pace(this.scene));
        } else {
            this.ticksOwed = 0;
        }
        if (this.unanswered > 0) return;
        const tick = this.wantedTick;
        const ticks = Math.floor(this.ticksOwed);
        if (tick !== undefined) {
            const rewinding = this.engine.ask("rewind", { tick }).finally(() => {
                if (this.wantedTick === tick) this.wantedTick = undefined;
            });
            this.show(rewinding).catch((error) => this.fail(error));
        } else if (ticks > 0) {
            this.ticksOwed -= ticks;
            this.show(this.engine.ask("advance", { ticks, milliseconds: 12 })).catch((error) => this.fail(error));
        }
    }

    private async show(answer: Promise<Scene>): Promise<void> {
        this.unanswered++;
        try {
            this.scene = await answer;
            this.failure = "";
            this.play(this.isPlaying);
        } catch (error) {
            if (error instanceof EngineFailure) this.fail(error);
            throw error;
        } finally {
            this.unanswered--;
        }
    }

    private fail(error: unknown): void {
        this.scene = undefined;
        this.failure = reasonOf(error);
        this.play(false);
    }
}
