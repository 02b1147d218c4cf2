// The buttons under the stage, the slider and the language switch.
import { allow, onPress } from "./buttons";
import { filler, part } from "./dom";
import type { Deed } from "./examples";
import { complaint } from "./notices";
import { type Player, ticksPerSecond } from "./player";
import { languagesOf } from "./project";
import type { Workspace } from "./workspace";

function nameOfLanguage(code: string): string {
    const tag = code.replace("_", "-");
    try {
        return new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? code;
    } catch {
        return code;
    }
}

export function setUpTransport(
    player: Player,
    workspace: Workspace,
    applyEdits: () => Promise<void>,
    tell: (deed: Deed) => void,
): void {
    const slider = part<HTMLInputElement>("slider");
    const language = part<HTMLSelectElement>("language");
    const fillLanguages = filler(language, (codes: string[]) => [
        new Option("As written", ""),
        ...codes.map((code) => new Option(nameOfLanguage(code), code)),
        new Option("Pseudo", "pseudo"),
    ]);
    const isUnderWay = (): boolean => !player.isOver && player.scene?.tick !== 0;

    function show(): void {
        const { scene, isPlaying, isOver } = player;
        part("play").classList.toggle("playing", isPlaying);
        part("play-label").textContent = isPlaying ? "Pause" : "Run";
        allow("step", scene?.state === "running");
        allow("skip", scene?.state === "running");
        allow("save", scene !== undefined);
        part("outdated").hidden = isOver || !player.isOutdated || (!isUnderWay() && !isPlaying);
        const { tick = 0, earliest = 0, latest = 0 } = scene ?? {};
        Object.assign(slider, { min: earliest, max: latest, disabled: earliest === latest });
        if (!player.isRewinding) slider.valueAsNumber = tick;
        slider.ariaValueText = `tick ${tick}`;
        part("clock").textContent = `${(tick / ticksPerSecond).toFixed(1)} s · tick ${tick}`;
        if (fillLanguages(languagesOf(player.files)) || document.activeElement !== language) language.value = player.language;
    }
    player.changed.listen(show);
    workspace.edited.listen(show);

    async function restart(): Promise<void> {
        await player.start(true);
        tell("run");
    }

    /** Whatever runs next is what the editor shows. */
    async function playOrPause(): Promise<void> {
        if (player.isPlaying) return player.play(false);
        if (player.isOver || (player.isOutdated && !isUnderWay())) return restart();
        if (player.isOutdated) return applyEdits();
        player.play(true);
        tell("run");
    }

    onPress("play", playOrPause, "The edits could not be applied.");
    onPress("apply", applyEdits, "The edits could not be applied.");
    onPress("restart", restart, "It could not start.");
    onPress("step", () => player.step().then(() => tell("step")), "It could not step.");
    onPress("skip", () => player.skip(), "It could not skip.");
    slider.oninput = () => {
        player.rewind(slider.valueAsNumber);
        tell("rewind");
    };
    language.onchange = () =>
        player.setLanguage(language.value).then(() => tell("language"), complaint("That language cannot be shown."));
}
