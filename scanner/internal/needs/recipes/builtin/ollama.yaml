# Only read: initializeKeypair in its source, and kubeai-project/kubeai#397. OLLAMA_MODELS moves the models, but not the key.
name: ollama
match:
  - programs: [ollama]
    if: $(arg 1) is serve|start
runtime: true
needs:
  - create: $(env HOME)/.ollama/id_ed25519
    fresh: true
    why: makes its key
  - write-dir: [$(env OLLAMA_MODELS), $(env HOME)/.ollama/models]
    level: possible
    why: keeps its models
