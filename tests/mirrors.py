"""A loopback server whose folders behave like good and bad mirrors."""

import gzip
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        _, behaviour, name = self.path.split("/")
        self.server.requests.append(behaviour)
        if behaviour == "absent":
            self.send_error(404)
            return
        body = gzip.compress(b"altered" if behaviour == "altered" else name.removesuffix(".gz").encode())
        self.send_response(200)
        self.send_header("Content-Length", str(10**6 if behaviour == "trickles" else len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            if behaviour == "stalls":
                self.server.closing.wait(30)
            while behaviour == "trickles" and not self.server.closing.wait(0.05):
                self.wfile.write(bytes(1024))
            self.wfile.write(body[:10] if behaviour == "drops" else body)

    def log_message(self, *arguments):
        pass


@contextmanager
def mirrors():
    """Yields the address and the list of folders asked. `good/<name>.gz` holds its own name."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.closing = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.requests
        finally:
            server.closing.set()
            server.shutdown()
