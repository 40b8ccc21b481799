"""Stand-ins for the far end of a webhook, on loopback.

`Signed` verifies with the Standard Webhooks library. `Slack` follows Slack's pages on incoming webhooks, on formatting
text and on Block Kit's limits.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

SECRET = "whsec_" + "c2lnbmluZy1rZXktZm9yLXRoZXNlLXRlc3Rz"
PATH = "/services/T0/B0/unspeakable"


class Receiver:
    """`answers` are given first, each a status and headers. While `door` is shut, a request waits."""

    def __init__(self, tls=None):
        self.accepted, self.requests, self.answers, self.door = [], [], [], threading.Event()
        self.door.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                receiver.requests.append(self.headers)
                receiver.door.wait()
                status, headers = receiver.answers.pop(0) if receiver.answers else (receiver.judge(self, body), {})
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(PATH)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(PATH.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}{PATH}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.door.set()
        self._server.shutdown()
        self._server.server_close()

    def judge(self, request, body):
        if request.path != PATH:
            return 404
        try:
            self.accepted.append(self.read(body, dict(request.headers)))
        except (ValueError, WebhookVerificationError):
            return 400
        return 200


class Signed(Receiver):
    def read(self, body, headers):
        return Webhook(SECRET).verify(body, headers)

    @property
    def ids(self):
        return [message["data"]["alert_id"] for message in self.accepted]


class Slack(Receiver):
    def read(self, body, headers):
        return SlackMessage(body)


class SlackMessage:
    """What Slack would show, whom it would notify and what it would link. Raises ValueError where it would refuse."""

    def __init__(self, body):
        message = json.loads(body)
        self.shown, self.mentions, self.links = [], [], []
        self.unfurls = message.get("unfurl_links", True) or message.get("unfurl_media", True)
        self._read_controls(message["text"], message.get("link_names") or message.get("parse") == "full")
        for block in message["blocks"]:
            for part in {"section": [block.get("text")], "context": block.get("elements")}[block["type"]]:
                text, marked_up = part["text"], {"mrkdwn": True, "plain_text": False}[part["type"]]
                if not 1 <= len(text) <= 3000:
                    raise ValueError("invalid_blocks")
                automatic = marked_up and not part.get("verbatim")
                self._read_controls(text, automatic)
                self.links += [(url, url) for url in re.findall(r"https?://\S+", text) if automatic]
                self.shown.append(text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))

    def _read_controls(self, text, bare_names):
        for target, label in re.findall(r"<([^|>]*)\|?(.*?)>", text, re.DOTALL):
            if target.startswith(("@", "#", "!")):
                self.mentions.append(target)
            else:
                self.links.append((target, label))
        self.mentions += re.findall(r"@\w+", text) if bare_names else []
