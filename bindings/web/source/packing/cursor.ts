// Follows a WebAssembly module byte by byte, to say what the next one depends on. A wrong guess only costs size.

export const contextCount = 8;

/** What a byte is part of. */
enum Kind {
    Outside,
    Opcode,
    Local,
    Alignment,
    Offset,
    Constant,
    Callee,
    Label,
    BlockType,
    Continuation,
    Other,
}

export const kindCount = Kind.Other + 1;

/** A number that says how much follows it. */
enum Count {
    None,
    SectionSize,
    Functions,
    BodySize,
    Locals,
    Operands,
}

enum Opcode {
    BranchTable = 0x0e,
    Call = 0x10,
    CallIndirect = 0x11,
    LocalGet = 0x20,
    Float = 0x43,
    Double = 0x44,
    Prefix = 0xfc,
}

const codeSection = 10;

function mix(hash: number, value: number): number {
    return Math.imul(Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + value + 1, 0x297a2d39);
}

/** By an opcode, the kind of the byte after it. */
const operands = new Uint8Array(256).fill(Kind.Opcode);
operands.fill(Kind.Local, 0x20, 0x23).fill(Kind.Alignment, 0x28, 0x3f).fill(Kind.Constant, 0x41, 0x43);
operands[Opcode.Call] = Kind.Callee;
for (const opcode of [0x02, 0x03, 0x04, 0x06]) operands[opcode] = Kind.BlockType;
for (const opcode of [0x09, 0x0c, 0x0d, 0x18]) operands[opcode] = Kind.Label;
for (const opcode of [0x07, 0x08, 0x0e, 0x11, 0x23, 0x24, 0x43, 0x44, 0xfc]) operands[opcode] = Kind.Other;

export class Cursor {
    /** Of the next byte. */
    kind = Kind.Outside;
    /** Hashes of what has gone before. The same one again suggests the same byte again. */
    readonly contexts = new Int32Array(contextCount);

    private position = 0;
    private section = 0;
    private sectionEnd = 8;
    private bodyEnd = -1;

    // The instruction under way. Outside the code, each byte stands for one.
    private opcode = 0;
    private hash = 0;
    private operandsLeft = 0;
    private operand = Kind.Outside;
    private count = Count.None;
    private number = 0;
    private shift = 0;

    /** Hashes of the last one to four instructions. */
    private readonly recent = new Int32Array(4);
    private opcodes = 0;
    private olderOpcodes = 0;
    /** The locals that were last named, a byte each. */
    private locals = 0;
    private lastSet = 0;
    private lastCallee = 0;
    private lastNumber = 0;
    /** By a local, what gave it its value, and what followed when it was last read. */
    private readonly origins = new Int32Array(256);
    private readonly sequels = new Int32Array(256);
    /** Numbers as they have led to each of the last few opcodes. */
    private readonly lastByOpcodes = new Int32Array(4096);

    pass(byte: number): void {
        this.hash = mix(this.hash, byte);
        if (this.position++ === this.sectionEnd) {
            this.section = byte;
            this.count = Count.SectionSize;
        } else if (this.kind === Kind.Opcode) {
            this.passOpcode(byte);
        } else if (this.count !== Count.None || this.section === codeSection) {
            this.passNumber(byte);
        } else {
            this.opcode = byte;
            this.finishInstruction();
        }
        if (this.position === this.bodyEnd) {
            this.count = Count.BodySize;
            this.kind = this.operand = Kind.Other;
        }
        if (this.position === this.sectionEnd) this.kind = this.operand = Kind.Outside;
        this.setContexts();
    }

    private setContexts(): void {
        const { contexts, recent, opcodes, operand, locals } = this;
        const here = this.hash + this.count;
        const isCode = this.kind !== Kind.Outside;
        const isLocal = this.kind === Kind.Local;
        const isAfterGet = (opcodes & 255) === Opcode.LocalGet;
        contexts[0] = mix(here, isCode ? this.bodyEnd : 0);
        contexts[1] = mix(here + 10, recent[0]!);
        contexts[2] = mix(here + 20, recent[1]!);
        contexts[3] = mix(here + 30, recent[3]!);
        contexts[4] = mix(here + 40, isCode ? opcodes & 0xffffff : recent[2]!);
        contexts[5] = mix(mix(here + 50, opcodes), this.olderOpcodes & (isCode ? 0xffffff : 0xffff));
        if (!isCode) {
            // Tables have rows of 4 or 8 bytes.
            contexts[6] = mix(here + 60, (opcodes >>> 24) * 4 + (this.position & 3));
            contexts[7] = mix(here + 70, (this.olderOpcodes >>> 24) * 8 + (this.position & 7));
        } else if (isLocal) {
            contexts[6] = mix(mix(here + 60, this.lastSet), opcodes & 255);
            contexts[7] = mix(mix(here + 70, locals & 0xffff), opcodes & 255);
        } else {
            const isNumber = this.kind !== Kind.Opcode && (operand === Kind.Offset || operand === Kind.Constant);
            contexts[6] = mix(mix(here + 60, isNumber ? this.lastNumber : this.lastCallee), opcodes & 255);
            contexts[7] = isAfterGet
                ? mix(mix(here + 70, this.origins[locals & 255]!), this.kind === Kind.Opcode ? this.sequels[locals & 255]! : 0)
                : mix(here + 80, this.lastByOpcodes[mix(opcodes & 0xffff, this.opcode) >>> 20]!);
        }
    }

    private passOpcode(opcode: number): void {
        this.opcode = opcode;
        this.kind = this.operand = operands[opcode]!;
        this.operandsLeft = opcode === Opcode.Double ? 8 : opcode === Opcode.Float ? 4 : opcode === Opcode.CallIndirect ? 2 : 1;
        if (opcode === Opcode.BranchTable || opcode === Opcode.Prefix) this.count = Count.Operands;
        if (this.kind === Kind.Opcode) this.finishInstruction();
    }

    private passNumber(byte: number): void {
        this.number |= (byte & 127) << this.shift;
        if (byte > 127 && (this.count !== Count.None || (this.opcode !== Opcode.Float && this.opcode !== Opcode.Double))) {
            this.shift += 7;
            if (this.kind !== Kind.Outside) this.kind = Kind.Continuation;
            return;
        }
        const { number, count, operand } = this;
        this.number = this.shift = 0;
        this.count = Count.None;
        this.kind = operand;
        if (count === Count.SectionSize) {
            this.sectionEnd = this.position + number;
            if (this.section === codeSection) this.count = Count.Functions;
        } else if (count === Count.Functions || count === Count.BodySize) {
            if (count === Count.BodySize) this.bodyEnd = this.position + number;
            this.kind = this.operand = Kind.Other;
            this.count = count + 1;
        } else if (operand === Kind.Alignment) {
            this.kind = this.operand = Kind.Offset;
            return;
        } else {
            if (count === Count.Locals) this.operandsLeft = number * 2 + 1;
            // Of the prefixed instructions, memory.copy and memory.fill have operands.
            if (count === Count.Operands)
                this.operandsLeft = this.opcode === Opcode.BranchTable ? number + 2 : number === 10 ? 3 : number === 11 ? 2 : 1;
            if (--this.operandsLeft === 0) this.kind = Kind.Opcode;
            else if (this.opcode !== Opcode.BranchTable) return;
        }
        this.finishInstruction(number);
    }

    private finishInstruction(number = 0): void {
        const { recent, hash, operand, opcode } = this;
        if ((this.opcodes & 255) === Opcode.LocalGet) this.sequels[this.locals & 255] = operand === Kind.Local ? opcode : hash;
        this.lastByOpcodes[mix(this.opcodes & 0xffff, opcode) >>> 20] = hash;
        if (operand === Kind.Callee) this.lastCallee = number;
        else if (operand === Kind.Offset || operand === Kind.Constant) this.lastNumber = number;
        else if (operand === Kind.Local) {
            this.locals = (this.locals << 8) | (number & 255);
            if (opcode !== Opcode.LocalGet) {
                this.lastSet = number;
                this.origins[number & 255] = recent[0]!;
                this.sequels[number & 255] = 0;
            }
        }
        for (let order = 3; order > 0; order--) recent[order] = mix(recent[order - 1]!, hash);
        recent[0] = hash;
        this.olderOpcodes = (this.olderOpcodes << 8) | (this.opcodes >>> 24);
        this.opcodes = (this.opcodes << 8) | opcode;
        this.hash = 0;
    }
}
