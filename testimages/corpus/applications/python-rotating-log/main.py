import logging
from http.server import BaseHTTPRequestHandler, HTTPServer
from logging.handlers import RotatingFileHandler
from pathlib import Path

BASE_DIR = Path(__file__).resolve().parent
log = logging.getLogger("orders")
log.addHandler(RotatingFileHandler(BASE_DIR / "logs" / "orders.log", maxBytes=1 << 20))


class Orders(BaseHTTPRequestHandler):
    def do_GET(self):
        log.warning("GET %s", self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"no orders\n")


HTTPServer(("", 8000), Orders).serve_forever()
