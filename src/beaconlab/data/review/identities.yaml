# What is hidden from reviewers in every run, besides the names of the run's own models.
# Each is a regular expression. Names are matched in any letter case.
names:
  - chat ?gpt
  - gpt
  - open ?ai
  - codex
  - 'o[134](?=-(?:mini|pro|preview))'
  - anthropic
  - claude
  - 'google(?: ?(?:deepmind|ai))?'
  - deepmind
  - gemini
  - gemma
  - bard
  - 'meta[ -](?:ai|llama)'
  - '(?:code|tiny)?llama'
  - 'mi[sx]tral(?: ?ai)?'
  - '(?:mini|code|magi|dev|pix)s?tral'
  - qwen
  - qwq
  - tongyi
  - 'alibaba(?: cloud)?'
  - deep ?seek
  - grok
  - 'x\.?ai'
  - 'moonshot(?: ai)?'
  - kimi
  - 'zhipu(?: ?ai)?'
  - '(?:chat)?glm'
  - minimax
  - cohere
  - 'command[ -][ra]\+?(?![a-z ]{2})'
  - microsoft
  - copilot
  - 'phi(?=[ -]?\d)'
  - nvidia
  - nemotron
  - olmo
  - allen ?ai
  - ai21
  - jamba
  - baidu
  - ernie
  - bytedance
  - doubao
  - 'smol ?(?:lm|vlm)'
  - 'hugging ?face(?:tb)?'
  - '通义(?:千问)?|阿里云|深度求索|文心一言|智谱|豆包'
# Also ordinary words, so these are matched only as written.
proper_names: [Meta, Opus, Sonnet, Haiku, Phi, Granite, Falcon, Nova, IBM, Amazon]
# Hidden together with a name that they follow.
editions: [small, medium, large, max, mini, nano, pro, flash, lite, ultra, turbo, preview, instruct, opus, sonnet, haiku]
# The ids and markup that one provider or one chat template produces.
shapes:
  - '(?<![A-Za-z0-9])(?:call|toolu|srvtoolu|tooluse|chatcmpl|cmpl|resp|msg|req|fc|rs|gen)[_-](?=[\w-]*[0-9A-Z])[\w-]+'
  - '\b(?:functions|default_api|multi_tool_use)\.(?=\w)'
  - '<[|｜][^<>\n]{1,40}[|｜]>'
  - '</?(?:antml:\w+|tool_call|tool_response|tool_code|function_calls|function|invoke|parameter|think|thinking|start_of_turn|end_of_turn|eos|bos)(?:[ =][^<>\n]{0,80})?>'
  - '\[/?(?:INST|TOOL_CALLS|TOOL_RESULTS|ARGS|THINK)\]'
  - '(?<=```)tool_(?:code|call)'
