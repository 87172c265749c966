import logging
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

handlers = [logging.StreamHandler()]
if os.getenv("LOG_TO_FILE"):
    handlers.append(logging.FileHandler("logs/service.log"))
logging.basicConfig(level=logging.INFO, handlers=handlers)


class Health(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"healthy")


if __name__ == "__main__":
    HTTPServer(("", int(os.getenv("PORT", "8000"))), Health).serve_forever()
