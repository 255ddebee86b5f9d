# pi, on any OpenAI-compatible address: Ollama, llama.cpp, LM Studio, vLLM or a gateway.
#
#   npm install -g @earendil-works/pi-coding-agent    # tested with 1.12.0, which needs Node 22.19
#   campaign doctor --models pi-local.yaml
#
# Copy this file, and set `model` and `baseUrl`. If the server wants a key, write apiKey: $MY_KEY and export MY_KEY.
model: qwen3-coder:30b
program:
  command:
    [
      pi,
      --print,
      --mode,
      json,
      --offline,
      --no-session,
      --no-extensions,
      --no-approve,
      --model,
      "local/{model}",
      --thinking,
      "{effort}",
    ]
  judgeArgs: [--tools, "read,grep,find,ls", --no-context-files]
  env:
    PI_CODING_AGENT_DIR: "{files}"
  files:
    models.json:
      providers:
        local:
          baseUrl: http://localhost:11434/v1
          api: openai-completions
          apiKey: none
          models: [{ id: "{model}" }]
    # The campaign waits out a limit by itself.
    settings.json:
      retry: { maxRetries: 1 }
  answer: type=turn_end message.content.text
  tokens:
    input: type=turn_end message.usage.input
    cacheRead: type=turn_end message.usage.cacheRead
    cacheWrite: type=turn_end message.usage.cacheWrite
    output: type=turn_end message.usage.output
