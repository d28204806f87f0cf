import { styleText } from "node:util";
import { quoteShellArgument } from "../../src/base/command_syntax.ts";

export function printHeading(text: string): void {
  console.log(`\n${styleText(["bold", "cyan"], `# ${text}`)}`);
}

export function formatCommand(argv: string[]): string {
  return argv.map(quoteShellArgument).join(" ");
}

/** Echoes and runs commands with inherited output. `programs` maps names to paths for programs not on PATH. */
export class Terminal {
  constructor(private readonly programs: Record<string, string>, private readonly options: Deno.CommandOptions) {}

  async expectSuccess(...argv: string[]): Promise<void> {
    if (!await this.run(argv)) throw new Error(`The demo stopped: ${formatCommand(argv)} failed.`);
  }

  async expectFailure(...argv: string[]): Promise<void> {
    if (await this.run(argv)) throw new Error(`The demo stopped: ${formatCommand(argv)} should have failed.`);
  }

  private async run([program, ...args]: string[]): Promise<boolean> {
    console.log(styleText("bold", `$ ${formatCommand([program, ...args])}`));
    const command = new Deno.Command(this.programs[program] ?? program, { ...this.options, args, stdin: "null" });
    const { success, code } = await command.spawn().status;
    if (!success) console.log(styleText("red", `[exit ${code}]`));
    return success;
  }
}
