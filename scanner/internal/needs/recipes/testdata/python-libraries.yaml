files:
  /usr/bin/python3: program
  /usr/lib/python3/dist-packages/huggingface_hub/:
  /usr/lib/python3/dist-packages/transformers/:
  /usr/lib/python3/dist-packages/torch/:
  /usr/lib/python3/dist-packages/whisper/:
  /usr/lib/python3/dist-packages/nltk/:
  /usr/lib/python3/dist-packages/numba/:
  /usr/lib/python3/dist-packages/librosa/:
  /usr/lib/python3/dist-packages/matplotlib/:
  /usr/lib/python3/dist-packages/tiktoken/:
  /usr/lib/python3/dist-packages/gradio/:
  /usr/lib/python3/dist-packages/chainlit/:
  /usr/lib/python3/dist-packages/mem0/:
  /usr/lib/python3/dist-packages/easyocr/:
  /usr/lib/python3/dist-packages/fissix/:
  /usr/lib/python3/dist-packages/prometheus_client/:
  /usr/lib/python3/dist-packages/mlflow/:
  /usr/lib/python3/dist-packages/dotenv/:
  /usr/lib/python3/dist-packages/datasets/:
  /usr/lib/python3/dist-packages/loguru/:
  /usr/lib/python3/dist-packages/chromadb/:
  /usr/lib/python3/dist-packages/diskcache/:
cases:
  - name: a download
    run: |-
      python3 -c 'from huggingface_hub import snapshot_download
      snapshot_download("a/b")'
    denied: [write /.cache/huggingface/hub + set-env HF_HOME=/tmp/huggingface]
  - name: under another name
    run: |-
      python3 -c 'from transformers import (
        pipeline,
        AutoModel as M,
      )
      M.from_pretrained("a/b")'
    denied: [write /.cache/huggingface/hub + set-env HF_HOME=/tmp/huggingface]
  - name: an import alone
    run: |-
      python3 -c 'import huggingface_hub'
  - name: a function of that name that is not the library's
    run: |-
      python3 -c 'import huggingface_hub
      snapshot_download("a/b")'
  - name: a library that is not installed
    run: |-
      python3 -c 'import diffusers
      diffusers.Pipe.from_pretrained("a/b")'
  - name: a file of the application hides it
    run: |-
      python3 -c 'from huggingface_hub import snapshot_download
      snapshot_download("a/b")'
    dir: /srv
    files: {/srv/huggingface_hub.py: pass}
  - name: moved by a variable
    run: |-
      python3 -c 'from huggingface_hub import snapshot_download
      snapshot_download("a/b")'
    env: [HF_HOME=/tmp/hf]
  - name: moved by an argument
    run: |-
      python3 -c 'from huggingface_hub import snapshot_download
      snapshot_download("a/b", cache_dir="/tmp/hf")'
  - name: moved by the code
    run: |-
      python3 -c 'import os
      os.environ["HF_HOME"] = "/tmp/hf"
      from huggingface_hub import snapshot_download
      snapshot_download("a/b")'
  - name: moved by the code to a closed place
    run: |-
      python3 -c 'import os
      os.environ["HF_HOME"] = "/opt/hf"
      from huggingface_hub import snapshot_download
      snapshot_download("a/b")'
    denied: [write /opt/hf/hub]
  - name: moved by a default
    run: |-
      python3 -c 'import os
      os.environ.setdefault("HF_HOME", "/tmp/hf")
      from huggingface_hub import snapshot_download
      snapshot_download("a/b")'
  - name: moved by a .env file
    run: |-
      python3 -c 'import dotenv
      from huggingface_hub import snapshot_download
      snapshot_download("a/b")'
    dir: /srv
    files: {/srv/.env: HF_HOME=/tmp/hf}
  - name: the model is there
    run: |-
      python3 -c 'from huggingface_hub import snapshot_download
      snapshot_download("a/b")'
    env: [HF_HOME=/opt/hf]
    files: {/opt/hf/hub/models--a--b/: ''}
  - name: a local model
    run: |-
      python3 -c 'import transformers
      transformers.AutoModel.from_pretrained("/opt/model")'
  - name: a model that is not known
    run: |-
      python3 -c 'import transformers
      transformers.AutoModel.from_pretrained(choose())'
    denied: [possible write /.cache/huggingface/hub + set-env HF_HOME=/tmp/huggingface]
  - name: a failure is caught
    run: |-
      python3 -c 'import huggingface_hub as h
      try:
        h.snapshot_download("a/b")
      except Exception:
        pass'
    denied: [possible write /.cache/huggingface/hub + set-env HF_HOME=/tmp/huggingface]
  - name: nothing calls it
    run: |-
      python3 -c 'import huggingface_hub as h
      def unused():
        h.snapshot_download("a/b")'
    denied: [possible write /.cache/huggingface/hub + set-env HF_HOME=/tmp/huggingface]
  - name: Whisper
    run: |-
      python3 -c 'import whisper
      whisper.load_model("base")'
    denied: [possible write /.cache/whisper, write /.cache/whisper]
  - name: PyTorch without a passwd entry
    run: |-
      python3 -c 'import torch
      torch.compile(f)'
    files: {/etc/passwd 664: "root:x:0:0::/root:/bin/sh\n"}
    denied: [possible passwd CMD + set-env USER=app]
  - name: NLTK
    run: |-
      python3 -c 'import nltk
      nltk.download("punkt")'
    denied: [write /nltk_data]
  - name: NLTK with a place that it may write
    run: |-
      python3 -c 'import nltk
      nltk.download("punkt")'
    env: [NLTK_DATA=/tmp]
  - name: Numba
    run: |-
      python3 -c 'import librosa'
    denied: [write /.cache/numba + set-env NUMBA_CACHE_DIR=/tmp/numba]
  - name: Numba as a decorator
    run: |-
      python3 -c 'from numba import njit
      @njit(cache=True)
      def f():
        pass'
    denied: [write /.cache/numba + set-env NUMBA_CACHE_DIR=/tmp/numba]
  - name: Numba without a cache
    run: |-
      python3 -c 'from numba import njit
      @njit(cache=False)
      def f():
        pass'
  - name: Numba with a HOME
    run: |-
      python3 -c 'import librosa'
    env: [HOME=/tmp]
  - name: Matplotlib falls back
    run: |-
      python3 -c 'import matplotlib.pyplot as plt'
  - name: tiktoken falls back
    run: |-
      python3 -c 'import tiktoken
      tiktoken.get_encoding("gpt2")'
  - name: but not from a named place
    run: |-
      python3 -c 'import tiktoken
      tiktoken.get_encoding("gpt2")'
    env: [TIKTOKEN_CACHE_DIR=/opt/t]
    denied: [write /opt/t]
  - name: an old Gradio
    run: |-
      python3 -c 'import gradio as gr
      gr.Interface(f)'
    files: {/usr/lib/python3/dist-packages/gradio-4.44.0.dist-info/: ''}
    denied: [create /flagged + set-env GRADIO_ALLOW_FLAGGING=never]
  - name: a new Gradio
    run: |-
      python3 -c 'import gradio as gr
      gr.Interface(f)'
    denied: [possible write /.gradio/flagged + set-env GRADIO_FLAGGING_MODE=never]
  - name: Gradio without flags
    run: |-
      python3 -c 'import gradio as gr
      gr.Interface(f, flagging_mode="never")'
  - name: Chainlit
    run: |-
      python3 -c 'import chainlit'
    denied: [write /.files, create /.chainlit/config.toml]
  - name: mem0
    run: |-
      python3 -c 'from mem0 import Memory'
    denied: [create /.mem0 + set-env MEM0_DIR=/tmp/mem0]
  - name: EasyOCR
    run: |-
      python3 -c 'import easyocr
      easyocr.Reader(["en"])'
    denied: [create /.EasyOCR/model + set-env EASYOCR_MODULE_PATH=/tmp/easyocr]
  - name: fissix
    run: |-
      python3 -c 'import fissix'
    denied: [write /.cache/fissix + set-env XDG_CACHE_HOME=/tmp/cache]
  - name: Prometheus in several processes
    run: |-
      python3 -c 'from prometheus_client import Counter
      Counter("a", "b")'
    env: [PROMETHEUS_MULTIPROC_DIR=/usr]
    denied: [write /usr]
  - name: MLflow
    run: |-
      python3 -c 'import mlflow
      mlflow.start_run()'
    denied: [possible write /]
  - name: a pipeline on a local model
    run: |-
      python3 -c 'import os, transformers
      transformers.pipeline("summarization", "./model")'
  - name: a variable set by keyword
    run: |-
      python3 -c 'import os, transformers
      os.environ.update(HF_HOME="/tmp")
      transformers.AutoModel.from_pretrained("a/b")'
  - name: a variable set in a loop
    run: |-
      python3 -c 'import os, transformers
      for k in ["HF_HOME"]: os.environ[k] = "/tmp"
      transformers.AutoModel.from_pretrained("a/b")'
  - name: a variable that is only read
    run: |-
      python3 -c 'import os, transformers
      print(os.getenv("HF_HOME"))
      transformers.AutoModel.from_pretrained("a/b")'
    denied: [write /.cache/huggingface/hub + set-env HF_HOME=/tmp/huggingface]
  - name: options that are not spelled out
    run: |-
      python3 -c 'import os, transformers
      transformers.AutoModel.from_pretrained("a/b", **options)'
    denied: [possible write /.cache/huggingface/hub + set-env HF_HOME=/tmp/huggingface]
  - name: Whisper from a file
    run: |-
      python3 -c 'import whisper
      whisper.load_model(name="/etc/passwd")'
  - name: a data set
    run: |-
      python3 -c 'import datasets
      datasets.load_dataset("a/b")'
    denied: [write /.cache/huggingface/datasets + set-env HF_DATASETS_CACHE=/tmp/datasets]
  - name: Loguru
    run: |-
      python3 -c 'from loguru import logger
      logger.add(sys.stderr)
      logger.add("/var/a.log")
      logger.add("/srv/{time}.log")'
    denied: [write /var/a.log, write /srv]
  - name: stores
    run: |-
      python3 -c 'import chromadb, diskcache
      chromadb.PersistentClient(path="/var/a")
      diskcache.Cache("/var/b")
      diskcache.Cache()'
    denied: [write /var/a, write /var/b]
