files:
  /usr/bin/ollama: program
cases:
  - name: the models alone are moved
    run: ollama serve
    env: [OLLAMA_MODELS=/tmp/models]
    denied: [create /.ollama/id_ed25519]
  - name: a HOME
    run: ollama serve
    env: [HOME=/tmp]
