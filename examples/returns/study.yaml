format: 1
name: returns
generate: {scenario: returns.py}
factors:
  fault: none
limits: {turns: 4}
models:
  - name: local/HuggingFaceTB/SmolLM2-1.7B-Instruct
    parameters: {temperature: 0, max_tokens: 60}
