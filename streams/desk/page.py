"""The one HTML page, with its styles and scripts inside it, and the policy that lets nothing else run."""

import base64
import hashlib
from pathlib import Path

_STATIC = Path(__file__).with_name("static")
# The scripts share one scope, in this order: what all use, the parts of views, the views, and what surrounds them.
_SCRIPTS = (
    *("dom", "address", "words", "charts", "controls", "steady", "notices", "dialogs", "session"),
    *("verdicts", "corrections", "precedents", "claim-rows", "posts", "spread", "copying"),
    *("board", "story", "claim", "review", "briefing", "search", "check", "sources", "alerts", "audit"),
    *("header", "keys", "app", "navigation"),
)


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def build_page(snapshot: bytes | None = None) -> tuple[bytes, str]:
    """The page and its Content-Security-Policy. Given a snapshot (JSON), it reads that and never the network."""
    names = ("live" if snapshot is None else "snapshot", *_SCRIPTS)
    script = '"use strict";\n' + "".join((_STATIC / f"{name}.js").read_text("utf-8") for name in names)
    style = (_STATIC / "desk.css").read_text("utf-8")
    policy = (
        f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    if snapshot is None:
        policy += "; connect-src 'self'"
    before, after = (_STATIC / "page.html").read_text("utf-8").split("{snapshot}")
    # With no "<" in it, no text in the snapshot can close its element or open a comment.
    data = (snapshot or b"null").replace(b"<", b"\\u003c")
    parts = before.format(policy=policy, style=style).encode(), data, after.format(script=script).encode()
    return b"".join(parts), policy
