"""A web server (nginx) and an S3 server (MinIO) on loopback.

Each is a context manager that keeps its files in a folder that it is given. conftest.py has them
as the fixtures `web` and `s3`.
"""

import hashlib
import hmac
import http.client
import json
import os
import subprocess
import time
import urllib.parse
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

import ports

SUPPORT = Path(__file__).resolve().parent
MINIO = SUPPORT.parents[1] / ".cache/minio/bin/minio"
# Under nice, beside other checks, starting takes long.
START_SECONDS = 240


def install() -> None:
    subprocess.run([SUPPORT / "install-web-servers"], check=True)


def is_network_variable(name: str) -> bool:
    """Whether it could send a request elsewhere, or with somebody's keys."""
    return name.startswith("AWS_") or name.lower().endswith("_proxy")


class Server:
    port: int

    def start(self, folder: Path, command: list[str], ready: str, **variables: str) -> None:
        """Waits until the path `ready` answers. The server ends with this process."""
        deadline = time.monotonic() + START_SECONDS
        with open(folder / "output", "w") as output:
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={"PATH": os.defpath, "HOME": str(folder), **variables},
            )
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.request("GET", ready)
                return
            except OSError:
                time.sleep(0.02)
        self.process.kill()
        raise RuntimeError(f"{command[0]} did not start: {(folder / 'output').read_text()}")

    def request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] = {}
    ) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=START_SECONDS)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            answer = response.read()
        finally:
            connection.close()
        if response.status >= 300:
            raise OSError(f"{method} {path}: {response.status} {answer!r}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.process.kill()
        self.process.wait()


class Request(NamedTuple):
    method: str
    host: str
    uri: str  # with its query
    range: str
    authorization: str
    status: int
    sent: int  # bytes of the body


NGINX_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  log_format list escape=json '["$request_method", "$http_host", "$request_uri", "$http_range",'
    '"$http_authorization", $status, $body_bytes_sent]';
  access_log access.log list;
  sendfile on;
  server {
    listen 127.0.0.1:%(port)d;
    listen 127.0.0.1:%(other_port)d;
    listen 127.0.0.1:%(tls_port)d ssl;
    ssl_certificate server.crt;
    ssl_certificate_key server.key;
    root files;
    location = /ready { access_log off; return 204; }
    location /no-ranges/ { alias files/; max_ranges 0; }
    location /no-etag/ { alias files/; etag off; }
    location /gzip/ { alias files/; gzip on; gzip_types *; gzip_min_length 0; }
    location /slow/ { alias files/; limit_rate 64k; }
    location /private/ { alias files/; auth_basic tests; auth_basic_user_file users; }
    location ~ ^/moved/(.*) { return 302 /$1; }
    location ~ ^/elsewhere/(.*) { return 302 http://127.0.0.1:%(other_port)d/$1; }
  }
}
"""


class WebServer(Server):
    """Serves the folder `root` at `url`, and at `tls_url` with a certificate that `ca` signed.

    A prefix before a file's path changes the answer:

        /no-ranges/  ignores Range          /private/    asks for USER and PASSWORD
        /no-etag/    sends no ETag          /moved/      redirects within the server
        /gzip/       compresses, if asked   /elsewhere/  redirects to `other_url`
        /slow/       sends 64 KiB a second
    """

    USER, PASSWORD = "ada", "s3cret-of-the-web"

    def __init__(self, folder: Path) -> None:
        self.port, other_port, tls_port = (ports.reserve() for _ in range(3))
        self.url, self.other_url = (f"http://127.0.0.1:{port}" for port in (self.port, other_port))
        self.tls_url = f"https://127.0.0.1:{tls_port}"
        self.root, self.ca, self.log = folder / "files", folder / "ca.crt", folder / "access.log"
        self.root.mkdir()
        subprocess.run([SUPPORT / "make-certificates"], cwd=folder, check=True)
        (folder / "users").write_text(f"{self.USER}:{{PLAIN}}{self.PASSWORD}\n")
        numbers = {"port": self.port, "other_port": other_port, "tls_port": tls_port}
        (folder / "nginx.conf").write_text(NGINX_CONFIGURATION % numbers)
        command = ["/usr/sbin/nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
        self.start(folder, command, "/ready")

    def put(self, name: str, content: bytes) -> str:
        """Returns the file's URL."""
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content)
        return f"{self.url}/{urllib.parse.quote(name)}"

    def take_requests(self) -> list[Request]:
        """Those that have ended since the last call."""
        # The server has one thread, and so has logged them when it answers this one.
        self.request("GET", "/ready")
        lines = self.log.read_text(errors="replace").splitlines()
        os.truncate(self.log, 0)
        return [Request(*json.loads(line)) for line in lines]


class S3Server(Server):
    """`variables` has the AWS_ variables that lead to it."""

    KEY, SECRET, REGION = "rowjoin-tests", "s3cret-of-the-bucket", "us-east-1"

    def __init__(self, folder: Path) -> None:
        self.port = ports.reserve()
        self.url = f"http://127.0.0.1:{self.port}"
        self.variables = {
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_REGION": self.REGION,
            "AWS_ENDPOINT_URL": self.url,
        }
        self.buckets: set[str] = set()
        self.start(
            folder,
            [str(MINIO), "server", "--quiet", f"--address=127.0.0.1:{self.port}", f"{folder}/data"],
            "/minio/health/cluster",
            MINIO_ROOT_USER=self.KEY,
            MINIO_ROOT_PASSWORD=self.SECRET,
            # It would otherwise look for updates on the internet, and open a second port.
            MINIO_UPDATE="off",
            MINIO_CALLHOME_ENABLE="off",
            MINIO_BROWSER="off",
            MINIO_SCANNER_SPEED="slowest",
            MINIO_API_ODIRECT="off",
            MINIO_CI_CD="on",
        )

    def send(self, method: str, path: str, body: bytes = b"", query: str = "", **meta: str) -> None:
        """A request with a signature of version 4."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        scope = [now[:8], self.REGION, "s3", "aws4_request"]
        headers = {
            "host": f"127.0.0.1:{self.port}",
            "x-amz-content-sha256": "UNSIGNED-PAYLOAD",
            "x-amz-date": now,
            **{f"x-amz-meta-{name.replace('_', '-')}": value for name, value in meta.items()},
        }
        path, names = urllib.parse.quote(path), ";".join(headers)
        lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
        request = "\n".join([method, path, query, lines, names, "UNSIGNED-PAYLOAD"])
        digest = hashlib.sha256(request.encode()).hexdigest()
        key = f"AWS4{self.SECRET}".encode()
        for part in [*scope, "\n".join(["AWS4-HMAC-SHA256", now, "/".join(scope), digest])]:
            key = hmac.digest(key, part.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self.KEY}/{'/'.join(scope)}, "
            f"SignedHeaders={names}, Signature={key.hex()}"
        )
        self.request(method, f"{path}?{query}" if query else path, body, headers)

    def put(self, objects: Mapping[str, bytes], bucket: str | None = None) -> str:
        """Stores the objects by their keys, by default in a new bucket. Returns s3://BUCKET."""
        bucket = bucket or f"b{uuid.uuid4().hex[:8]}"
        if bucket not in self.buckets:
            self.send("PUT", f"/{bucket}")
            self.buckets.add(bucket)
        for key, content in objects.items():
            self.send("PUT", f"/{bucket}/{key}", content)
        return f"s3://{bucket}"

    def make_public(self, bucket: str) -> None:
        """Lets requests without keys list and read it."""
        rule = {
            "Effect": "Allow",
            "Principal": "*",
            "Action": ["s3:GetObject", "s3:ListBucket"],
            "Resource": [f"arn:aws:s3:::{bucket}", f"arn:aws:s3:::{bucket}/*"],
        }
        policy = {"Version": "2012-10-17", "Statement": [rule]}
        self.send("PUT", f"/{bucket}", json.dumps(policy).encode(), "policy=")
