/** A call in a script's stack. */
export interface StackFrame {
    readonly function: string;
    readonly file: string;
    readonly line: number;
}

/** One of a script's mistakes. Lines and columns count from 1. */
export interface Diagnostic {
    readonly file: string;
    readonly line: number;
    readonly column: number;
    readonly length: number;
    readonly message: string;
    readonly hint: string;
    readonly sourceLine: string;
    readonly code: string;
}

/** @internal */
export interface ErrorReport {
    kind: string;
    message: string;
    text: string;
    process: number;
    trace: StackFrame[];
    diagnostics: Diagnostic[];
}

/** Any error of Bide's or of a script's. Its `cause` is what a native threw, if that is the reason. */
export class BideError extends Error {
    override readonly name = "BideError";
    /** Such as `compile`, `type`, `budget`, `native` or `usage`, or one that a script has thrown. */
    readonly kind: string;
    /** For a person: place, message, source line and trace. */
    readonly text: string;
    /** Where in a script it happened, if anywhere. */
    readonly file: string | undefined;
    readonly line: number | undefined;
    /** The number of the process that failed, or 0. */
    readonly process: number;
    /** The innermost call comes first. */
    readonly trace: readonly StackFrame[];
    readonly diagnostics: readonly Diagnostic[];

    /** Thrown by a native, it keeps its kind in the script if that is one of the language's. */
    constructor(kind: string, message: string, options?: ErrorOptions);
    /** @internal */
    constructor(kind: string, message: string, options: ErrorOptions | undefined, report: ErrorReport);
    constructor(kind: string, message: string, options?: ErrorOptions, report?: ErrorReport) {
        super(message, options);
        this.kind = kind;
        this.text = report?.text.trimEnd() ?? `${kind} error: ${message}`;
        this.process = report?.process ?? 0;
        this.trace = report?.trace ?? [];
        this.diagnostics = report?.diagnostics ?? [];
        const place = this.diagnostics[0] ?? this.trace.find((frame) => frame.line > 0);
        this.file = place?.file;
        this.line = place?.line;
    }
}

/** @internal */
export function messageOf(thrown: unknown): string {
    try {
        return String(thrown instanceof Error ? thrown.message || thrown.name : thrown);
    } catch {
        return "something that cannot be shown was thrown";
    }
}
