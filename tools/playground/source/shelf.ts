// The projects that this browser has: each example as it was last edited, and the visitor's own.
import { type Example, examples } from "./examples";
import { areSame, checkedProject, type Project } from "./project";
import { erase, keysUnder, newName, read, write } from "./storage";

export function keyOf(id: string): string {
    return `project/${id}`;
}

export function exampleOf(id: string): Example | undefined {
    return examples.find((example) => example.folder === id);
}

export function find(id: string): Project | undefined {
    const kept = read(keyOf(id));
    try {
        return checkedProject(kept === undefined ? exampleOf(id) : JSON.parse(kept));
    } catch {
        return exampleOf(id);
    }
}

export function keep(id: string, { title, main, files }: Project): void {
    const example = exampleOf(id);
    if (example && areSame(example.files, files)) erase(keyOf(id));
    else write(keyOf(id), JSON.stringify({ title, main, files }));
}

export function isEdited(id: string): boolean {
    return read(keyOf(id)) !== undefined;
}

export function ownProjects(): { id: string; project: Project }[] {
    return keysUnder(keyOf("own-")).flatMap((key) => {
        const id = key.slice(keyOf("").length);
        const project = find(id);
        return project ? { id, project } : [];
    });
}

/** Gives its id, or that of an own project which is just the same. */
export function add(project: Project): string {
    const own = ownProjects();
    const same = own.find((other) => other.project.main === project.main && areSame(other.project.files, project.files));
    if (same) return same.id;
    let title = project.title;
    for (let number = 2; own.some((other) => other.project.title === title); number++) title = `${project.title} ${number}`;
    const id = `own-${newName()}`;
    keep(id, { ...project, title });
    return id;
}

export function remove(id: string): void {
    erase(keyOf(id));
}
