"""Tiny corpora in the upstream layouts, written for these tests, and a mock upstream server."""

import http.server
import io
import tarfile
import threading
from contextlib import contextmanager

NUSAX = {
    f"{language}/{part}.csv": f"id,text,label\n{id_},{text},{label}\n".encode()
    for language, texts in {
        "english": ["good", '"bad, very bad"', "NA"],
        "javanese": ["apik", '"ala, ""banget"""', "biasa"],
    }.items()
    for part, id_, text, label in zip(
        # The languages keep the same id in different files.
        ["train", "valid", "test"] if language == "english" else ["test", "train", "valid"],
        [10, 2, 7],
        texts,
        ["positive", "negative", "neutral"],
        strict=True,
    )
}

CLS = {
    "en/books/train.processed": b"good:2 ::1 #label#:positive\r\nbad:1 a:b:3 #label#:negative\r\n",
    "de/books/trans/en/books/test.processed": b"good:1 #label#:positive\n",
    "de/books/test.processed": "schön\u2028\u00a0:1 #label#:positive\n".encode(),
    "de/books/train.processed": b"schlecht:1 #label#:negative\n",
}

REUTERS = {
    "EN/Index_EN-EN": b"\xef\xbb\xbfC15 1:0.5 7:2.25 \nM11 2:1.5\nE21 3:1\nM11 4:1\n",
    "FR/Index_EN-FR": b"C15 4:1.5\nM11 9:0.5\nE21 \nM11 5:2\n",
    "FR/._Index_EN-FR": b"\x00\x05\x16\x07",
}


def lay_out(files, folder):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def tar(files, top, compression):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(top + path)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.headers)
        fault = server.faults.pop(0) if server.faults else None
        if fault == "silent":
            server.released.wait(10)
        elif isinstance(fault, int):
            self.send_error(fault)
        elif fault != "dropped":
            self.send_response(200)
            if fault != "no length":
                self.send_header("Content-Length", str(len(server.content)))
            self.end_headers()
            damaged = {"short": server.content[:100_000], "wrong": server.content[::-1]}
            self.wfile.write(damaged.get(fault, server.content))

    def log_message(self, *_):
        pass


@contextmanager
def mock_upstream(content):
    """A loopback server of `content`. Each request first uses up one of its `faults`."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.content, server.faults, server.requests = content, [], []
        server.url, server.released = f"http://127.0.0.1:{server.server_port}", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()
