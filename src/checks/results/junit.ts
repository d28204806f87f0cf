import { SAXParser } from "sax";
import type { RawTestResult } from "./result_set.ts";

const MAX_ERROR_LENGTH = 16_384;
const BYTE_ORDER_MARKS: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

export interface JunitCase extends Pick<RawTestResult, "name" | "status" | "error"> {
  className: string;
  /** The `file` attribute of the case or its innermost suite. */
  file?: string;
  /** The names of the enclosing suites, outermost first. */
  suiteNames: string[];
}

/** Streams the test cases of the JUnit XML file at path to onCase. Throws if the file is malformed or truncated. */
export async function readJunitCases(path: string, onCase: (testCase: JunitCase) => void): Promise<void> {
  const parser = new SAXParser(true);
  const suites: { name: string; file?: string }[] = [];
  let testCase: JunitCase | undefined;
  let failure: { message: string; text: string } | undefined;
  let hasSuite = false;
  parser.onerror = (error) => {
    throw new Error(error.message.split("\n").slice(0, 2).join(", "));
  };
  parser.onopentag = ({ name: tag, attributes }) => {
    const { name = "", classname = "", file, message = "", status } = attributes as Record<string, string | undefined>;
    hasSuite ||= tag === "testsuite" || tag === "testsuites";
    if (tag === "testsuite") suites.push({ name, file: file ?? suites.at(-1)?.file });
    else if (tag === "testcase") {
      testCase = {
        name,
        className: classname,
        file: file ?? suites.at(-1)?.file,
        suiteNames: suites.map((suite) => suite.name),
        // GoogleTest and CTest mark disabled tests with this attribute.
        status: status === "notrun" || status === "disabled" ? "skipped" : "passed",
      };
    } else if (testCase && tag === "skipped" && testCase.status !== "failed") testCase.status = "skipped";
    else if (testCase && (tag === "failure" || tag === "error")) failure = { message, text: "" };
  };
  parser.ontext = parser.oncdata = (text) => {
    if (failure && failure.text.length < MAX_ERROR_LENGTH) failure.text += text;
  };
  parser.onclosetag = (tag) => {
    if (tag === "testsuite") suites.pop();
    else if (testCase && failure && (tag === "failure" || tag === "error")) {
      const { message, text } = failure;
      testCase.status = "failed";
      testCase.error ??= (text.includes(message.trim()) ? text : `${message}\n${text}`).trim();
      failure = undefined;
    } else if (testCase && tag === "testcase") {
      onCase(testCase);
      testCase = undefined;
    }
  };

  let decoder: TextDecoder | undefined;
  for await (const chunk of (await Deno.open(path)).readable) {
    decoder ??= new TextDecoder(BYTE_ORDER_MARKS[String(chunk.subarray(0, 2))] ?? "utf-8");
    parser.write(decoder.decode(chunk, { stream: true }));
  }
  parser.close();
  if (!hasSuite) throw new Error("it has no testsuite element");
}
