import { join } from "node:path";
import { removePath } from "../../tasks/support/files.ts";

/** Creates a disposable temporary directory with a space in its name. */
export function createTempDirectory() {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok build " }));
  const createSubdirectory = (name) => {
    Deno.mkdirSync(join(path, name), { recursive: true });
    return join(path, name);
  };
  return { path, createSubdirectory, [Symbol.dispose]: () => removePath(path) };
}

/** Runs `program` with `env` as its entire environment. */
export async function runWithEnv(env, [program, ...args], cwd = undefined) {
  const { code, stdout, stderr } = await new Deno.Command(program, { args, cwd, env, clearEnv: true }).output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}
