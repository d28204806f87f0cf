import { join } from "node:path";
import { runDeno } from "../../support/project.ts";
import { runSyncedSteps, SAMPLE_CHECK } from "./delivery_steps.ts";
import { createCliDriver, createHttpDriver, createMcpDriver, type Driver, STEPS } from "./front_ends.ts";
import {
  type BenchmarkScenario,
  disableSync,
  enableSync,
  runCommonOperations,
  runFullStoreOperations,
} from "./scenario.ts";
import { Stopwatch } from "./stopwatch.ts";
import { createSubject, type Subject } from "./subject.ts";

/** Untimed rounds, in which a server loads and compiles its code. */
const WARM_UP_ROUNDS = 2;

/** It reads one log file of a dispatched attempt, whatever the number of tasks. */
const UNTIMED_OPERATION = "task transcript";

type Steps = (scenario: BenchmarkScenario) => Promise<void>;

const openCliDriver = ({ environment, checkout }: Subject): Driver => createCliDriver(environment, checkout);

const DRIVER_OPENERS: ((subject: Subject) => Driver | Promise<Driver>)[] = [
  openCliDriver,
  ({ environment, checkout }) => createMcpDriver(environment, checkout),
  ({ environment, projectId }) => createHttpDriver(environment, projectId),
];

/**
 * Times every operation through each front end, on a clone of repository with taskCount tasks. `executables` is keyed
 * by column prefix. They take turns at every step, in alternating order, so that system load affects all equally.
 */
export async function timeOperations(
  executables: Record<string, string>,
  repository: string,
  taskCount: number,
  rounds: number,
): Promise<Stopwatch> {
  await using resources = new AsyncDisposableStack();
  const subjects: Subject[] = [];
  for (const entry of Object.entries(executables)) {
    subjects.push(await createSubject(resources, entry, repository, taskCount));
  }
  const stopwatch = new Stopwatch();
  const runOnce = (steps: Steps): Promise<void> => runRound(steps, subjects, subjects.map(openCliDriver), stopwatch, 0);
  const runOnEachFrontEnd = async (steps: Steps): Promise<void> => {
    for (const openDriver of DRIVER_OPENERS) {
      await using openDrivers = new AsyncDisposableStack();
      const drivers: Driver[] = [];
      for (const subject of subjects) drivers.push(openDrivers.use(await openDriver(subject)));
      for (let round = openDriver === openCliDriver ? 0 : -WARM_UP_ROUNDS; round < rounds; round++) {
        await runRound(steps, subjects, drivers, round < 0 ? new Stopwatch() : stopwatch, round);
      }
    }
  };

  await runOnEachFrontEnd(runCommonOperations);
  for (let round = 0; round < rounds; round++) {
    for (const subject of subjects) await timeCommands(stopwatch, subject);
  }
  await runOnce(runFullStoreOperations);
  await runOnce(enableSync);
  await runOnEachFrontEnd(runSyncedSteps);
  await runOnce(disableSync);

  const rows = Object.keys(stopwatch.computeMedians());
  const omitted = Object.keys(STEPS).filter((name) => name !== UNTIMED_OPERATION && !rows.includes(name));
  if (omitted.length > 0) throw new Error(`The benchmark scenario omits these operations: ${omitted.join(", ")}`);
  return stopwatch;
}

async function runRound(
  steps: Steps,
  subjects: Subject[],
  drivers: Driver[],
  stopwatch: Stopwatch,
  round: number,
): Promise<void> {
  const scheduler = new StepScheduler();
  const runSubject = (subject: Subject, driver: Driver): Promise<void> =>
    steps({
      ...subject.scenario,
      runStep: (name, values = {}, variant) =>
        scheduler.enqueueStep(async () => {
          const call = await driver.prepare(name, values);
          const row = variant ? `${name} ${variant}` : name;
          // An operation that the front end lacks runs untimed through the CLI, since later steps depend on it.
          if (call) await stopwatch.measureDuration(row, `${subject.label} ${driver.frontEnd}`.trim(), call);
          else await (await openCliDriver(subject).prepare(name, values))?.();
        }),
    });
  const indexes = [...subjects.keys()];
  if (round % 2 !== 0) indexes.reverse();
  await Promise.all(indexes.map((index) => runSubject(subjects[index], drivers[index])));
}

/** Times the commands that are not operations, and for comparison the check alone and an empty run. */
async function timeCommands(stopwatch: Stopwatch, { label, environment, scenario }: Subject): Promise<void> {
  const column = `${label} cli`.trim();
  const commands = {
    "dispatch --dry-run": [environment.executable, "dispatch", "--dry-run", "--", "true"],
    "doctor": [environment.executable, "doctor"],
    "the check alone": SAMPLE_CHECK,
  };
  await scenario.runUntimed("local", "check", "add", "sample", "--", ...SAMPLE_CHECK);
  for (const [row, argv] of Object.entries(commands)) {
    await stopwatch.measureDuration(row, column, () => environment.captureOutput(scenario.project, argv));
  }
  await scenario.runUntimed("local", "check", "remove", "sample");
  await timeEmptyRun(stopwatch, column, environment.home);
}

/** Runs steps one at a time, in FIFO order. Scenarios that await each of their steps therefore alternate. */
class StepScheduler {
  #lastStep: Promise<void> = Promise.resolve();

  enqueueStep(step: () => Promise<void>): Promise<void> {
    return this.#lastStep = this.#lastStep.then(step);
  }
}

export async function timeEmptyRun(stopwatch: Stopwatch, column: string, directory: string): Promise<void> {
  Deno.writeTextFileSync(join(directory, "empty.js"), "");
  await stopwatch.measureDuration("empty deno run", column, () => runDeno(["run", "empty.js"], { cwd: directory }));
}
