# Run: hf_hub_download from conda-forge, against a local server. A model that is in the cache needs no write.
# The variables are from its constants.py. The other libraries download through it, and were not run.
name: python-huggingface
match:
  - calls:
      - huggingface_hub.snapshot_download
      - huggingface_hub.hf_hub_download
      - transformers.*.from_pretrained
      - diffusers.*.from_pretrained
      - transformers.pipeline
      - sentence_transformers.SentenceTransformer
      - sentence_transformers.CrossEncoder
      - langchain*.HuggingFaceEmbeddings
vars:
  model:
    - $(flag --model|--model-name|--repo-id|--model-name-or-path|--pretrained-model-name-or-path)
    - {value: $(arg 2), if: $(name) is .*\.pipeline}
    - $(arg 1)
    - default
  cache:
    - $(flag --local-dir)
    - $(flag --cache-dir|--cache-folder)
    - {value: $(env SENTENCE_TRANSFORMERS_HOME), if: $(name) is sentence.*|langchain.*}
    - {value: $(env TRANSFORMERS_CACHE), unless: $(name) is huggingface_hub.*|diffusers.*}
    - $(env HUGGINGFACE_HUB_CACHE|HF_HUB_CACHE)
    - $(env HF_HOME)/hub
    - $(env XDG_CACHE_HOME)/huggingface/hub
    - $(env HOME)/.cache/huggingface/hub
  # A pipeline may name only its task, and a library may add a prefix to the name.
  fetched: {value: $(exists $(cache)/models--*), unless: $(model) is .*/.*}
needs:
  # Any other name is a directory.
  - if: $(model) is \w[\w.-]*(/[\w.-]+)?
    unless: $(exists $(model))
    level: likely
    needs:
      - read: $(cache)
        why: looks for its models
      - write-dir: $(cache)
        unless:
          - $(exists $(cache)/*$(base $(model)) $(flag --local-dir)/*)
          - $(env HF_HUB_OFFLINE|TRANSFORMERS_OFFLINE) is 1|true|yes|on
          - $(flag --local-files-only) is true
          - $(fetched)
        why: downloads a model
        set-env: {value: HF_HOME=/tmp/huggingface, if: $(cache) is .*/\.cache/huggingface/hub}
---
# Only read: PyTorch's _get_torch_home, and Whisper's load_model.
name: python-torch-hub
match:
  - calls: [torch.hub.load, torch.hub.load_state_dict_from_url, whisper.load_model]
    unless: [$(flag --source) is local, $(exists $(arg 1)), $(exists $(flag --name))]
vars:
  caches: [$(env XDG_CACHE_HOME), $(env HOME)/.cache]
  cache:
    - $(flag --model-dir|--download-root)
    - {value: $(caches)/whisper, if: $(name) is whisper.*}
    - $(env TORCH_HOME)/hub
    - $(caches)/torch/hub
needs:
  - write-dir: $(cache)
    unless: $(exists $(cache)/*)
    # torch.hub.set_dir may have moved it.
    level: possible
    why: downloads a model
  - write-dir: $(cache)
    if: $(name) is whisper.*
    unless: $(exists $(cache)/*)
    level: likely
    why: downloads a model
---
# Only read: torch/_inductor names its cache after the user (llm-d/llm-d-benchmark#1573, pasteurlabs/tesseract-core#460).
name: python-torch-user
match:
  - imports: [torchvision, vllm, torch._dynamo, torch._inductor]
  - calls: torch.compile
needs:
  - passwd: $(name)
    unless: $(env LOGNAME|USER|LNAME|USERNAME|TORCHINDUCTOR_CACHE_DIR)
    level: possible
    why: names PyTorch's cache after its user, in newer releases
    set-env: USER=app
---
# Only read: downloader.py of NLTK 3.10. It takes the first data directory that it may write, and else makes one in HOME.
name: python-nltk
match:
  - calls: nltk.download
vars:
  listed: {value: $(env NLTK_DATA), pick: '[^:]+'}
  known: {all: [$(listed), $(env HOME)/nltk_data, /usr/share/nltk_data, /usr/local/share/nltk_data, /usr/lib/nltk_data, /usr/local/lib/nltk_data]}
  target: [$(flag --download-dir), $(arg 2), $(writable $(known)), $(env HOME)/nltk_data]
needs:
  - write-dir: $(target)
    unless: $(exists $(target)/*/$(arg 1)*)
    level: likely
    why: downloads NLTK's data
    advice: download it when the image is built, and drop the call
---
# Run: Numba from conda-forge. It exits only if none of three places can be written.
# librosa and UMAP ask for the cache when they are imported (librosa/librosa#1156, lmcinnes/umap#715).
name: python-numba
match:
  - calls: [numba.jit, numba.njit, numba.vectorize, numba.guvectorize]
    if: $(flag --cache) is true
  - imports: [librosa, umap, pynndescent]
vars:
  beside: [{value: $(cwd), if: $(name) is numba\..*}, $(program)]
needs:
  - write-dir: [$(env XDG_CACHE_HOME)/numba, $(env HOME)/.cache/numba]
    unless:
      - $(env NUMBA_CACHE_DIR|NUMBA_DISABLE_JIT)
      - $(writable $(beside) $(beside)/__pycache__)
    level: likely
    why: caches compiled functions, and Numba exits if it has no place for them
    set-env: NUMBA_CACHE_DIR=/tmp/numba
---
# Run: Matplotlib from conda-forge. It warns, and uses a temporary directory.
name: python-matplotlib
match:
  - imports: matplotlib
needs:
  - write-dir: [$(env MPLCONFIGDIR), $(env XDG_CACHE_HOME)/matplotlib, $(env HOME)/.cache/matplotlib]
    level: tolerated
    why: keeps its font cache, and builds it at each start if it cannot
    set-env: MPLCONFIGDIR=/tmp/matplotlib
---
# Only read: load.py of tiktoken. It shrugs off a denial in its default place, but not in one that a variable names.
name: python-tiktoken
match:
  - calls: [tiktoken.get_encoding, tiktoken.encoding_for_model]
vars:
  cache: [$(env TIKTOKEN_CACHE_DIR), $(env DATA_GYM_CACHE_DIR)]
needs:
  - write-dir: $(cache)
    unless: $(exists $(cache)/*)
    level: likely
    why: downloads an encoding
---
# Run: Gradio 6 from conda-forge, which waits for the first flag. Its flagging.py keeps the older logger, which does not.
name: python-gradio
match:
  - calls: gradio.Interface
vars:
  old: $(exists $(program)-[234].*-info)
needs:
  - unless: [$(env GRADIO_ALLOW_FLAGGING|GRADIO_FLAGGING_MODE) is never, $(flag --allow-flagging|--flagging-mode) is never|false]
    needs:
      - create-dir: [$(flag --flagging-dir), flagged]
        if: $(old)
        level: likely
        why: makes a directory for flagged samples
        set-env: GRADIO_ALLOW_FLAGGING=never
      - write-dir: [$(flag --flagging-dir), .gradio/flagged]
        unless: $(old)
        level: possible
        why: keeps flagged samples
        set-env: GRADIO_FLAGGING_MODE=never
---
# Only read: config.py of Chainlit, which does this when it is imported.
name: python-chainlit
match:
  - imports: chainlit
  - programs: [chainlit]
runtime: true
vars:
  top: [$(env CHAINLIT_APP_ROOT), $(cwd)]
needs:
  - write-dir: $(top)/.files
    level: likely
    why: keeps uploaded files
  - create: $(top)/.chainlit/config.toml
    fresh: true
    level: likely
    why: writes its default configuration when it finds none
---
# Only read: memory/setup.py of mem0, which does this when it is imported.
name: python-mem0
match:
  - imports: mem0
needs:
  - create-dir: [$(env MEM0_DIR), $(env HOME)/.mem0]
    level: likely
    why: makes the directory of mem0
    set-env: MEM0_DIR=/tmp/mem0
---
# Only read: config.py of EasyOCR.
name: python-easyocr
match:
  - calls: easyocr.Reader
    unless: $(flag --model-storage-directory)
vars:
  top: [$(env EASYOCR_MODULE_PATH), $(env MODULE_PATH), $(env HOME)/.EasyOCR]
needs:
  - create-dir: $(top)/model
    level: likely
    why: keeps its models
    set-env: EASYOCR_MODULE_PATH=/tmp/easyocr
---
# Only read: feast-dev/feast#4095. Bowler imports it.
name: python-fissix
match:
  - imports: [fissix, bowler]
needs:
  - write-dir: [$(env XDG_CACHE_HOME)/fissix, $(env HOME)/.cache/fissix]
    level: likely
    why: caches its grammar when it is imported
    set-env: XDG_CACHE_HOME=/tmp/cache
---
# Run: prometheus_client from conda-forge.
name: python-prometheus
match:
  - calls: [prometheus_client.Counter, prometheus_client.Gauge, prometheus_client.Histogram, prometheus_client.Summary]
needs:
  - write-dir: $(exists $(env PROMETHEUS_MULTIPROC_DIR|prometheus_multiproc_dir))
    level: likely
    why: keeps the metrics of each process
---
# Run: start_run of MLflow 3 from conda-forge, but not its server. Without a server it keeps its runs in the working directory.
name: python-mlflow
match:
  - calls: [mlflow.start_run, mlflow.set_experiment]
  - programs: [mlflow]
    if: $(arg 1) is server|ui
runtime: true
vars:
  store: [$(flag --backend-store-uri), $(env MLFLOW_BACKEND_STORE_URI), $(env MLFLOW_TRACKING_URI)]
needs:
  - write-dir: $(cwd)
    unless: [$(store), $(writable mlruns)]
    level: possible
    why: keeps its runs, unless the code names a server
  - write-dir: [{value: $(dir $(store)), pick: '^sqlite:/(/.*)'}, {value: $(store), pick: '^(?:file:(?://)?)?([./].*)'}]
    if: $(name) is mlflow
    level: likely
    why: keeps its runs
---
# Only read: DatasetBuilder of Datasets, which takes a lock in its cache even for data that is there.
name: python-datasets
match:
  - calls: datasets.load_dataset
    unless: $(flag --streaming) is true
vars:
  top: [$(env HF_HOME), $(env XDG_CACHE_HOME)/huggingface, $(env HOME)/.cache/huggingface]
needs:
  - write-dir: [$(flag --cache-dir), $(env HF_DATASETS_CACHE), $(top)/datasets]
    level: likely
    why: prepares a data set
    set-env: HF_DATASETS_CACHE=/tmp/datasets
---
# Only read: FileSink of Loguru, which opens its file at once.
name: python-loguru
match:
  - calls: loguru.logger.add
    unless: $(flag --delay) is true
vars:
  sink: [$(flag --sink), $(arg 1)]
needs:
  - write: {value: $(sink), except: '.*\{.*'}
    level: likely
    why: opens its log
    advice: log to standard error
  - write-dir: {value: $(dir $(sink)), if: '$(sink) is [^{]*\{[^/]*'}
    level: likely
    why: opens a log that is named after the time
    advice: log to standard error
---
# Only read: both keep an SQLite database in the directory that they are given.
name: python-stores
match:
  - calls: [chromadb.PersistentClient, diskcache.Cache, diskcache.FanoutCache]
vars:
  store: [$(flag --path|--directory), $(arg 1), {value: chroma, if: $(name) is chromadb.*, unless: $(flag --settings)}]
needs:
  - write-dir: {value: $(store), except: '[~$].*'}
    unless: $(exists $(store)/chroma.sqlite3)
    level: likely
    why: keeps its database
