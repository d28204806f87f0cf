/** Partial shell parser: extracts only the structure that determines a script's exit code. */

export interface Command {
  /** The unquoted words. For a compound command, only its opening token. */
  words: string[];
  /** The bodies of a group, `if` or loop, excluding conditions. */
  bodies?: Statement[][];
}

export interface Pipeline {
  /** The operator between the previous pipeline and this one. */
  operator?: "&&" | "||";
  negated: boolean;
  commands: Command[];
}

export interface Statement {
  pipelines: Pipeline[];
  background: boolean;
}

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*\\?(['"]?)(\w+)\1([^\n]*)\n(?:[^]*?\n)??\t*\2(?=\n|$)/g;
const SUBSTITUTION = /\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\$\{[^{}]*\}|`[^`]*`/;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])/g;
const TOKEN = new RegExp(
  String.raw`#.*|&&|\|[|&]?|(?:${SUBSTITUTION.source}|${QUOTED.source}|[<>]&|&>|[^\s;&|()])+|[;&()\n]`,
  "g",
);
const SEPARATORS = new Set([";", "\n", "&"]);
const OPERATORS = new Set([...SEPARATORS, "&&", "||", "|", "|&", ")"]);
const CLOSING_TOKENS = new Set([")", "}", "then", "elif", "else", "fi", "do", "done"]);
const COMPOUND_ENDS = new Map(
  Object.entries({ "(": ")", "{": "}", if: "fi", for: "done", while: "done", until: "done" }),
);
const BODY_STARTS = new Set(["(", "{", "then", "else", "do"]);
const MAX_NESTING_DEPTH = 100;

export function parseScript(script: string): Statement[] {
  const source = script.replace(/\\\r?\n/g, "").replace(HERE_DOCUMENT, "<<$2$3");
  const tokens = (source.match(TOKEN) ?? []).filter((token) => !token.startsWith("#"));
  const parser = new Parser(tokens.reverse());
  const statements = parser.parseStatements();
  // Represent unparsed tokens as an `eval` command, which is assumed to be able to fail.
  if (tokens.length > 0) {
    statements.push({ background: false, pipelines: [{ negated: false, commands: [{ words: ["eval"] }] }] });
  }
  return statements;
}

class Parser {
  #depth = 0;

  /** tokens is in reverse order: the last element is the next token. */
  constructor(readonly tokens: string[]) {}

  parseStatements(): Statement[] {
    const statements: Statement[] = [];
    while (true) {
      while (SEPARATORS.has(this.#nextToken)) this.tokens.pop();
      if (this.#nextToken === "" || CLOSING_TOKENS.has(this.#nextToken)) return statements;
      const pipelines = [this.#parsePipeline()];
      for (let operator; (operator = this.#consumeOperator("&&", "||"));) {
        pipelines.push({ ...this.#parsePipeline(), operator });
      }
      statements.push({ pipelines, background: this.#nextToken === "&" });
    }
  }

  get #nextToken(): string {
    return this.tokens.at(-1) ?? "";
  }

  #consumeOperator<Operator extends string>(...operators: Operator[]): Operator | undefined {
    const operator = operators.find((candidate) => candidate === this.#nextToken);
    if (operator) { do this.tokens.pop(); while (this.#nextToken === "\n"); }
    return operator;
  }

  #parsePipeline(): Pipeline {
    const negated = this.#consumeOperator("!") !== undefined;
    const commands = [this.#parseCommand()];
    while (this.#consumeOperator("|", "|&")) commands.push(this.#parseCommand());
    return { negated, commands };
  }

  #parseCommand(): Command {
    const openingToken = this.#nextToken;
    const bodies = this.#parseCompound();
    const words: string[] = [];
    while (this.#nextToken !== "" && !OPERATORS.has(this.#nextToken)) {
      if (bodies && CLOSING_TOKENS.has(this.#nextToken)) break;
      // Skip a function definition, an array, or `<(…)`.
      if (/^[({]$/.test(this.#nextToken) && this.#parseCompound()) continue;
      words.push(this.tokens.pop()!.replace(QUOTED, "$1$2$3"));
    }
    if (words[0] === "case") { while (!["esac", undefined].includes(this.tokens.pop())); }
    return bodies ? { words: [openingToken], bodies } : { words };
  }

  #parseCompound(): Statement[][] | undefined {
    const end = COMPOUND_ENDS.get(this.#nextToken);
    if (end === undefined || this.#depth === MAX_NESTING_DEPTH) return undefined;
    this.#depth++;
    const bodies: Statement[][] = [];
    for (let word = this.tokens.pop(); word !== undefined && word !== end; word = this.tokens.pop()) {
      const statements = this.parseStatements();
      if (BODY_STARTS.has(word)) bodies.push(statements);
    }
    this.#depth--;
    return bodies;
  }
}
