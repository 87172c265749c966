import contextlib
import logging
import os
import sys
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

try:
    handler = logging.FileHandler("/var/log/app/server.log")
except OSError:
    handler = logging.StreamHandler()
logging.basicConfig(handlers=[handler])

with contextlib.suppress(OSError):
    Path("/app/server.pid").write_text(str(os.getpid()))

if "--export" in sys.argv:
    with open("/app/export.csv", "w") as out:
        out.write("id\n")
    sys.exit()

HTTPServer(("", int(os.environ.get("PORT", 8000))), SimpleHTTPRequestHandler).serve_forever()
