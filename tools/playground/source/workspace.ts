// The project that is open. Each change is kept at once.
import { examples } from "./examples";
import type { Project } from "./project";
import type { Files } from "./protocol";
import * as shelf from "./shelf";
import { Signal } from "./signal";
import { onChangeInOtherTab, read, write } from "./storage";

export class Workspace {
    id = examples[0].folder;
    /** It is replaced and never changed, so whoever holds the old one can tell. */
    project: Project = examples[0];
    file = this.project.main;

    readonly opened = new Signal();
    readonly edited = new Signal();
    /** Follows either of those, and the choice of another file. */
    readonly changed = new Signal();

    constructor() {
        onChangeInOtherTab((key) => {
            const project = key === shelf.keyOf(this.id) && shelf.find(this.id);
            if (project) this.adopt(project, this.file);
        });
    }

    get files(): Files {
        return this.project.files;
    }

    get text(): string {
        return this.files[this.file] ?? "";
    }

    /** With no id, it opens what was open last. */
    open(id = read("open") ?? ""): void {
        this.id = shelf.find(id) ? id : examples[0].folder;
        this.project = shelf.find(this.id) ?? examples[0];
        this.file = this.project.main;
        write("open", this.id);
        this.opened.send();
        this.changed.send();
    }

    show(file: string): void {
        this.file = file;
        this.changed.send();
    }

    edit(text: string): void {
        if (text !== this.text) this.change({ files: { ...this.files, [this.file]: text } });
    }

    change(changes: Partial<Project>, file = this.file): void {
        const project = { ...this.project, ...changes };
        shelf.keep(this.id, project);
        this.adopt(project, file);
    }

    private adopt(project: Project, file: string): void {
        this.project = project;
        this.file = Object.hasOwn(project.files, file) ? file : project.main;
        this.edited.send();
        this.changed.send();
    }
}
