"""A server on loopback that gives scripted answers, for what real ones do only now and then."""

import re
import socketserver
import ssl
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler


@dataclass
class Answer:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=lambda: {"ETag": '"1"'})
    has_ranges: bool = True
    max_range: int | None = None  # the most bytes of a range that it gives
    framing: str = "length"  # or "chunks", or "close"
    cut: int | None = None  # the bytes after which it hangs up
    stalls: bool = False  # there, until the client hangs up


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_arguments):
        pass

    def do_GET(self):
        server = self.server
        answer = server.answers[min(len(server.requests), len(server.answers) - 1)]
        server.requests.append((self.path, self.headers, self.client_address))
        body, status, headers = answer.body, answer.status, dict(answer.headers)
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        if asked and answer.has_ranges and status == 200:
            start, last = int(asked[1]), int(asked[2] or len(body))
            body, status = body[start : last + 1][: answer.max_range], 206
            headers["Content-Range"] = f"bytes {start}-{start + len(body) - 1}/{len(answer.body)}"
        if answer.framing == "length":
            headers["Content-Length"] = str(len(body))
        elif answer.framing == "chunks":
            headers["Transfer-Encoding"] = "chunked"
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: answer.cut])
        self.close_connection = answer.cut is not None or answer.framing == "close"
        if answer.stalls:
            server.is_stalling.set()
            self.rfile.read(1)


class FaultyServer(socketserver.ThreadingTCPServer):
    """Gives the answers in turn, then the last again. `requests` has (path, headers, client)."""

    daemon_threads = True

    def __init__(self, *answers, certificates=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests, self.is_stalling = answers, [], threading.Event()
        self.url = f"http{'s' if certificates else ''}://127.0.0.1:{self.server_address[1]}"
        if certificates:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificates / "server.crt", certificates / "server.key")
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def __exit__(self, *_exception):
        self.shutdown()
        self.server_close()
