# Gemini CLI, on an API key.
#
#   npm install -g @google/gemini-cli    # tested with 0.72.0
#   export GEMINI_API_KEY=...
#   campaign doctor --models gemini.yaml
#
# Copy this file to choose other models.
lead: gemini-2.5-pro
breadth: gemini-2.5-flash
judges: gemini-2.5-pro
program:
  command: [gemini, --model, "{model}", --output-format, stream-json, --approval-mode, yolo, --skip-trust]
  # Its plan mode is not read-only.
  judgeArgs: [--policy, "{files}/judge.toml"]
  passEnv: [GEMINI_API_KEY, GOOGLE_GEMINI_BASE_URL]
  env:
    GEMINI_CLI_HOME: "{files}"
    GEMINI_CLI_NO_RELAUNCH: "true"
  files:
    .gemini/settings.json:
      security: { auth: { selectedType: gemini-api-key } }
      general: { enableAutoUpdate: false, maxAttempts: 2 }
      privacy: { usageStatisticsEnabled: false }
      # Each of these would call another model.
      tools: { exclude: [invoke_agent, google_web_search, web_fetch, enter_plan_mode] }
      model: { disableLoopDetection: true }
    judge.toml: |
      [[rule]]
      toolName = "*"
      decision = "deny"
      priority = 900

      [[rule]]
      toolName = ["read_file", "grep_search", "glob", "list_directory"]
      decision = "allow"
      priority = 950
  answer: type=message role=assistant content
  tokens:
    input: type=result stats.input
    cacheRead: type=result stats.cached
    output: type=result stats.output_tokens
