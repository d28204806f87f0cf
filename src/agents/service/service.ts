import { IstokError } from "../../base/errors.ts";
import { readTextIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { getSelfCommand } from "../../system/runtime.ts";
import { saveText } from "../config/files.ts";
import { getFlagValue } from "../setup/entries.ts";
import { createLaunchdManager } from "./launchd.ts";
import type { ServiceManager } from "./manager.ts";
import { createSystemdManager } from "./systemd.ts";

export interface ServiceStatus {
  manager: ServiceManager["name"];
  file: string;
  installed: boolean;
  running: boolean;
  /** `program`, `database` and `port` come from the service definition; they are null if it does not exist. */
  program: string | null;
  database: string | null;
  port: number | null;
  lingering_advice: string | null;
}

/** Manages the web UI as a per-user service. */
export class UiService {
  readonly #manager = Deno.build.os === "darwin" ? createLaunchdManager() : createSystemdManager();

  async loadStatus(): Promise<ServiceStatus> {
    const { name, file } = this.#manager;
    const definition = readTextIfPresent(file);
    const installed = definition !== undefined;
    const argv = this.#manager.parseCommand(definition ?? "");
    return {
      manager: name,
      file,
      installed,
      running: installed && await this.#manager.isRunning(),
      program: argv[0] ?? null,
      database: getFlagValue(argv, "--database") ?? null,
      port: Number(getFlagValue(argv, "--port")) || null,
      lingering_advice: installed && await this.#manager.loadLingerHint() || null,
    };
  }

  /** A service does not inherit the shell's environment, so the definition includes `database`, `port` and PATH. */
  async install(database: string, port: number): Promise<void> {
    await this.#manager.requireAvailable();
    const argv = [...getSelfCommand(), "ui", "--no-open", "--port", String(port), "--database", database];
    saveText(this.#manager.file, this.#manager.renderDefinition(argv, Deno.env.get("PATH") ?? ""));
    await this.#manager.register();
    await this.#manager.restart();
  }

  async uninstall(): Promise<void> {
    const { file } = this.#manager;
    if (!statIfPresent(file)) return;
    await this.#manager.requireAvailable();
    await this.#manager.unregister(() => saveText(file, undefined));
  }

  async runAction(action: "start" | "stop" | "restart"): Promise<void> {
    if (!statIfPresent(this.#manager.file)) {
      const message = `Cannot ${action} the UI service: it is not installed.`;
      throw new IstokError("not_found", message, "Install it with `istok ui service install`.");
    }
    await this.#manager.requireAvailable();
    await this.#manager[action]();
  }
}
