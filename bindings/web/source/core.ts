import { type Address, type Checked, type Handle, type Role, trueHandle, type Unchecked } from "./c.js";
import { shortestFixed, shortestScientific } from "./digits.js";
import { BideError, type ErrorReport, messageOf } from "./error.js";

/** What the module calls. None of these may throw. */
export interface Callbacks {
    load(request: Handle, name: Address): void;
    print(line: Address, size: number): void;
    error(error: Address): void;
    end(process: Handle): void;
    call(native: number, role: Role): void;
}

type Export = (...values: unknown[]) => unknown;

/** The libraries allow 200, but the engine's stack is small, and the compiler may need most of it. */
const deepestCall = 32;

const pageSize = 65536;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function encode(text: string): Uint8Array {
    if (typeof text !== "string") throw new BideError("type", `expected a string, but got ${typeof text}`);
    if (/\p{Surrogate}/u.test(text)) throw new BideError("argument", "the string holds half of a surrogate pair");
    return encoder.encode(text);
}

export function decode(bytes: Uint8Array): string {
    return decoder.decode(bytes);
}

export function wholeNumber(what: string, number: number | bigint): bigint {
    if ((typeof number === "bigint" || Number.isInteger(number)) && number >= 0 && number < 2n ** 64n) return BigInt(number);
    throw new BideError("argument", `${what} must be a whole number from 0 up, but is ${messageOf(number)}`);
}

/** One VM's own instance of the module: its memory, the calls into it, and what those borrow. */
export class Core {
    /** Each throws its error. */
    readonly c = {} as Checked;
    readonly raw = {} as Unchecked;
    vm: Address = 0;
    /** Room for the results of one call. */
    out: Address = 0;
    isInLoader = false;
    /** Runs once the outermost call has returned. */
    afterwards: (() => void) | undefined;
    /** The cause of the script's error that ends in this message. */
    lastThrown: { message: string; cause: unknown } | undefined;
    depth = 0;

    private disposal: BideError | undefined;
    /** What left the module half way through a call. */
    private breakdown: ErrorOptions | undefined;
    private isReadingError = false;
    private exports: Export[] = [];
    private memory: WebAssembly.Memory | undefined;
    private cachedView: DataView = new DataView(new ArrayBuffer(0));
    /** Handles and blocks, each until the end of the `enter` that took it. */
    private readonly borrowed: (Handle | Address)[] = [];
    private readonly dropped = new FinalizationRegistry((handle: Handle) => this.release(handle));

    async open(module: WebAssembly.Module, callbacks: Callbacks): Promise<void> {
        const write = (at: Address, text: string) => at + encoder.encodeInto(text, this.bytesAt(at, text.length)).written;
        const { exports } = await WebAssembly.instantiate(module, {
            host: {
                ...callbacks,
                shortest: (at: Address, number: number, isFixed: number) =>
                    write(at, isFixed ? shortestFixed(number) : shortestScientific(number)),
                fixed: (at: Address, number: number, places: number) => write(at, number.toFixed(places)),
                parse: (digits: Address) => Number(this.nameAt(digits)),
            },
            env: { emscripten_notify_memory_growth: () => this.growFurther() },
            wasi_snapshot_preview1: {
                // Only the stamps of handles depend on it, and no other VM's handle can come here.
                clock_time_get: () => 0,
            },
        });
        this.memory = exports.memory as WebAssembly.Memory;
        this.look();
        for (const [name, exported] of Object.entries(exports)) {
            const index = this.exports.push(exported as Export) - 1;
            // No function takes more than ten, and naming them is quicker than a rest parameter.
            const raw: Export = (a, b, c, d, e, f, g, h, i, j) => {
                const target = this.exports[index];
                if (target === undefined) throw this.closed;
                try {
                    return target(a, b, c, d, e, f, g, h, i, j);
                } catch (cause) {
                    // Only the engine throws through the module, as when its stack is full. So this must call nothing.
                    this.breakdown ??= { cause };
                    this.exports = [];
                    throw this.closed;
                }
            };
            const checked: Export = (a, b, c, d, e, f, g, h) => {
                if (raw(this.vm, a, b, c, d, e, f, g, h) !== 0) throw this.errorAt(this.raw.bide_last_error(this.vm));
            };
            Object.assign(this.raw, { [name]: raw });
            Object.assign(this.c, { [name]: checked });
        }
        this.raw._initialize();
        this.out = this.raw.malloc(32);
    }

    /** Why the VM cannot be used any more. */
    get closed(): BideError | undefined {
        if (!this.breakdown) return this.disposal;
        return new BideError("usage", `the VM has stopped for good: ${messageOf(this.breakdown.cause)}`, this.breakdown);
    }

    /** Lets go of the instance, and so of all its memory. */
    close(reason: BideError): void {
        this.disposal = reason;
        this.exports = [];
        this.memory = undefined;
        this.cachedView = new DataView(new ArrayBuffer(0));
    }

    /** For a call of the game's. */
    use<T>(body: () => T): T {
        // A call and its callback each enter once.
        if (this.depth >= 2 * deepestCall)
            throw new BideError("stack", `JavaScript and scripts call each other more than ${deepestCall} deep`);
        return this.enter(body);
    }

    /** Every use of the VM is inside one of these. */
    enter<T>(body: () => T): T {
        if (this.closed) throw this.closed;
        if (this.isInLoader) throw new BideError("usage", "the function that finds scripts must not use the VM");
        const mark = this.borrowed.length;
        this.depth++;
        try {
            return body();
        } finally {
            this.depth--;
            while (this.borrowed.length > mark && !this.closed) {
                const last = this.borrowed.pop() ?? 0;
                if (typeof last === "bigint") this.c.bide_release(last);
                else this.raw.free(last);
            }
            if (this.depth === 0) this.afterwards?.();
        }
    }

    // Into the module.

    /** A NUL follows them. */
    bytes(bytes: Uint8Array): [Address, number] {
        if (!ArrayBuffer.isView(bytes) || bytes.BYTES_PER_ELEMENT !== 1) throw new BideError("type", "expected a Uint8Array");
        const address = bytes.length < 2 ** 31 ? this.raw.malloc(bytes.length + 1) : 0;
        if (address === 0) throw new BideError("memory", "out of memory");
        this.borrowed.push(address);
        const room = this.bytesAt(address, bytes.length + 1);
        room.set(bytes);
        room[bytes.length] = 0;
        return [address, bytes.length];
    }

    name(name: string): Address {
        const bytes = encode(name);
        if (bytes.includes(0)) throw new BideError("argument", `the name ${JSON.stringify(name)} holds a NUL`);
        return this.bytes(bytes)[0];
    }

    /** It is only shown, so half of a surrogate pair is replaced. */
    message(message: string): [Address, number] {
        return this.bytes(encoder.encode(message));
    }

    words(words: readonly bigint[]): Address {
        return words.length === 0 ? 0 : this.bytes(new Uint8Array(BigInt64Array.from(words).buffer))[0];
    }

    // Out of it.

    get view(): DataView {
        return this.cachedView;
    }

    /** The result of the last call. */
    outCount(): number {
        return this.view.getUint32(this.out, true);
    }

    outWord(): bigint {
        return this.view.getBigInt64(this.out, true);
    }

    outNumber(offset = 0): number {
        return this.view.getFloat64(this.out + offset, true);
    }

    /** The handle that the last call gave, borrowed. */
    outHandle(): Handle {
        return this.borrow(this.outWord());
    }

    /** Of a call that was given `out` and `out + 4`. It is good until the next call. */
    outBytes(): Uint8Array {
        return this.bytesAt(this.outCount(), this.view.getUint32(this.out + 4, true));
    }

    bytesAt(address: Address, size?: number): Uint8Array {
        return new Uint8Array(this.view.buffer, address, size);
    }

    nameAt(address: Address): string {
        return decode(this.bytesAt(address, this.bytesAt(address).indexOf(0)));
    }

    /** Of a String or a Text. */
    stringOf(value: Handle): string {
        this.c.bide_read_string(value, this.out, this.out + 4);
        return decode(this.outBytes());
    }

    /** It is good until the next call. */
    bytesOf(bytes: Handle): Uint8Array {
        this.c.bide_read_bytes(bytes, this.out, this.out + 4);
        return this.outBytes();
    }

    /** With its fields in camel case. */
    reportOf<T>(report: Handle): T {
        this.c.bide_report_json(report, this.out);
        const camel = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
        return JSON.parse(decode(this.bytesOf(this.outHandle())), (_, value) =>
            typeof value !== "object" || Array.isArray(value)
                ? value
                : Object.fromEntries(Object.entries(value).map(([name, field]) => [camel(name), field])),
        );
    }

    errorAt(error: Address): BideError {
        const kind = this.nameAt(this.raw.web_error_kind(error));
        const message = this.nameAt(this.raw.web_error_message(error));
        if (this.vm === 0 || this.isReadingError) return new BideError(kind, message);
        this.isReadingError = true;
        try {
            this.c.bide_error_report(error, this.out);
            return this.errorOf(this.reportOf(this.outHandle()));
        } catch {
            // There is no memory for the report.
            return new BideError(kind, message);
        } finally {
            this.isReadingError = false;
        }
    }

    errorOf(report: ErrorReport): BideError {
        const thrown = this.lastThrown;
        const options = thrown?.message && report.message.endsWith(thrown.message) ? { cause: thrown.cause } : undefined;
        return new BideError(report.kind, report.message, options, report);
    }

    // Handles.

    borrow(handle: Handle): Handle {
        // Any other stands for nil, a Bool or a Number.
        if (handle > trueHandle && handle < 1n << 50n) this.borrowed.push(handle);
        return handle;
    }

    copy(handle: Handle): Handle {
        this.c.bide_copy(handle, this.out);
        return this.outWord();
    }

    release(handle: Handle): void {
        if (!this.closed) this.c.bide_release(handle);
    }

    /** A copy that is released when `holder` is collected. */
    hold(holder: object, handle: Handle): Handle {
        const own = this.copy(handle);
        this.dropped.register(holder, own, holder);
        return own;
    }

    letGo(holder: object, handle: Handle): void {
        if (this.dropped.unregister(holder)) this.release(handle);
    }

    /** The module grows by just what it needs, and each time may cost the engine a collection. */
    private growFurther(): void {
        try {
            this.memory?.grow(Math.ceil(this.memory.buffer.byteLength / pageSize / 8));
        } catch {
            // Near the limit, the module's own small steps must do.
        }
        this.look();
    }

    /** Growing the memory empties every view of it. */
    private look(): void {
        if (this.memory) this.cachedView = new DataView(this.memory.buffer);
    }
}
