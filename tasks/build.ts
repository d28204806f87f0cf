import { buildExecutable } from "./build/executable.ts";

console.log(`Built ${await buildExecutable()}`);
