// Packs the module, for the build.    usage: node pack.mjs MODULE PACKED
import { deepStrictEqual } from "node:assert";
import { readFileSync, writeFileSync } from "node:fs";
import { pack, unpack } from "./coding.js";

const [from = "", to = ""] = process.argv.slice(2);
const module = new Uint8Array(readFileSync(from));
const packed = new Uint8Array(pack(module));
deepStrictEqual(await unpack(packed), module);
writeFileSync(to, packed);
