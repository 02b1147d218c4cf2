import { setUpChecking } from "./checking";
import { Editor } from "./editor";
import { Engine } from "./engine";
import { setUpExplorer } from "./explorer";
import { setUpFileTabs } from "./file_tabs";
import { setUpLesson } from "./lesson";
import { complaint } from "./notices";
import { setUpOutput } from "./output";
import { setUpPanels, showPanel } from "./panels";
import { Player } from "./player";
import { setUpProcesses } from "./processes";
import { openLink, setUpProjectMenu } from "./project_menu";
import type { Place } from "./protocol";
import { setUpSavePanel } from "./save_panel";
import { setUpShortcuts } from "./shortcuts";
import { setUpStage } from "./stage";
import { setUpTheme } from "./theme";
import { setUpTransport } from "./transport";
import { Workspace } from "./workspace";

const workspace = new Workspace();
/** The player and the explorer each have another, so that none waits for a script. */
const tools = new Engine();
const editor = new Editor(workspace, tools);
const player = new Player(workspace);

function goTo({ file, line }: Place): void {
    if (!Object.hasOwn(workspace.files, file)) return;
    workspace.show(file);
    editor.goToLine(line);
}

function choose(option: number): void {
    player.choose(option).then(() => tell("choose"), complaint("That could not be chosen."));
}

workspace.changed.listen(() => editor.follow());
workspace.opened.listen(() => {
    player.language = "";
    player.start(false);
    showPanel("processes");
});

const tell = setUpLesson(workspace, player);
setUpProjectMenu(workspace);
setUpFileTabs(workspace);
setUpChecking(workspace, editor, tools, goTo);
setUpTheme(setUpStage(player, choose));
setUpTransport(player, workspace, setUpSavePanel(player, workspace, tools, tell), tell);
setUpPanels();
setUpProcesses(player, workspace, editor, goTo);
setUpOutput(player, goTo);
setUpExplorer(player, workspace, goTo, tell);
setUpShortcuts();

addEventListener("hashchange", () => openLink(workspace));
if (!(await openLink(workspace))) workspace.open();
