/** The project that scripted_agent.sh works on. Its check starts no program, so that it costs almost nothing. */
import { fileURLToPath } from "node:url";

export const SCRIPTED_AGENT: string = fileURLToPath(new URL("scripted_agent.sh", import.meta.url));

export const CHECK_ARGS = ["check", "add", "test", "--", "sh", "check.sh"];

export const PROJECT_FILES: Record<string, string> = {
  "check.sh": `for file in tests/*_test.sh; do . "./$file" || { echo "$file failed"; exit 1; }; done\n`,
  "entries.txt": "entry 0\n",
  "lib/value_0.sh": "get_value() { echo 0; }\n",
  "tests/value_0_test.sh": `. ./lib/value_0.sh\n[ "$(get_value)" = 0 ]\n`,
};

/** Returns the text of task `number`, whose attempts do `steps` in order and then repeat the last. */
export function buildTaskText(number: number, steps: string): { title: string; description: string } {
  return { title: `Add lib/value_${number}.sh`, description: `Steps: ${steps}` };
}
