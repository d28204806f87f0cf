/** The npm package of each agent, and the settings that point it at the scripted model and turn its telemetry off. */

export interface AgentSetup {
  packageName: string;
  env: Record<string, string>;
  /** By path from the home directory. */
  files: Record<string, string>;
  /** Starts a conversation that may use any tool, with the prompt appended. Set if its hooks are tested. */
  hooksCommand?: string[];
}

const DUMMY_KEY = "dummy-key-for-a-scripted-model";

export function buildAgentSetups(modelUrl: string): Record<string, AgentSetup> {
  return {
    claude: {
      packageName: "@anthropic-ai/claude-code",
      env: {
        ANTHROPIC_BASE_URL: modelUrl,
        ANTHROPIC_API_KEY: DUMMY_KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
        DISABLE_TELEMETRY: "1",
        DISABLE_ERROR_REPORTING: "1",
      },
      files: {},
      hooksCommand: ["claude", "--allowedTools", "mcp__istok", "--permission-mode", "acceptEdits", "--print"],
    },
    copilot: {
      packageName: "@github/copilot",
      env: {
        // It turns off telemetry, updates and every request to GitHub.
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_PROVIDER_TYPE: "anthropic",
        COPILOT_PROVIDER_BASE_URL: modelUrl,
        COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
        COPILOT_MODEL: "scripted",
      },
      files: {},
      hooksCommand: ["copilot", "--allow-tool=istok", "--allow-tool=write", "--prompt"],
    },
    codex: {
      packageName: "@openai/codex",
      env: { SCRIPTED_MODEL_KEY: DUMMY_KEY },
      files: {
        ".codex/config.toml": `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, apps = false }
model_providers.scripted = { name = "Scripted", base_url = "${modelUrl}/v1", env_key = "SCRIPTED_MODEL_KEY", wire_api = "responses" }
`,
      },
    },
    gemini: {
      packageName: "@google/gemini-cli",
      env: { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: DUMMY_KEY },
      files: {
        ".gemini/settings.json": JSON.stringify({
          security: { auth: { selectedType: "gemini-api-key" } },
          model: { name: "gemini-2.5-pro" },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        }),
      },
      hooksCommand: ["env", "GEMINI_CLI_TRUST_WORKSPACE=true", "gemini", "--approval-mode", "yolo", "--prompt"],
    },
    opencode: {
      packageName: "opencode-ai",
      env: {
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        // It installs its plugin package on the first start.
        npm_config_offline: "true",
      },
      files: {
        ".config/opencode/opencode.json": JSON.stringify({
          model: "anthropic/scripted",
          share: "disabled",
          provider: {
            anthropic: {
              options: { baseURL: `${modelUrl}/v1`, apiKey: DUMMY_KEY },
              models: { scripted: { cost: { input: 3, output: 15 } } },
            },
          },
        }),
      },
    },
  };
}
