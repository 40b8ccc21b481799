"""What a webhook is sent: JSON signed as Standard Webhooks 1.0 says, or a message for Slack."""

import base64
import hashlib
import hmac
import html

import msgspec

from claimstream.streams.archive.arrivals import to_iso
from claimstream.streams.records import Alert

_HEADINGS = {"surge": "Surge", "reversal": "Reversal", "disputed": "Dispute", "precedent": "Checked before"}
_MOST_CHARACTERS = 590  # escaping makes at most five of one, and Slack refuses a block of over 3,000
_REORDERING = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])  # these can spell a link backwards


def json_body(alert: Alert, link: str | None, published_ms: int) -> bytes:
    data = {**msgspec.structs.asdict(alert), "url": link}
    return msgspec.json.encode({"type": f"alert.{alert.kind}", "timestamp": to_iso(published_ms), "data": data})


def signature_headers(keys: tuple[bytes, ...], alert_id: str, body: bytes, now_s: int) -> dict[str, str]:
    message_id = f"msg_{hashlib.sha256(alert_id.encode()).hexdigest()[:32]}"  # it may hold no full stop
    signed = f"{message_id}.{now_s}.".encode() + body
    signatures = (f"v1,{base64.b64encode(hmac.digest(key, signed, 'sha256')).decode()}" for key in keys)
    return {"webhook-id": message_id, "webhook-timestamp": str(now_s), "webhook-signature": " ".join(signatures)}


def slack_body(alert: Alert, link: str | None) -> bytes:
    """Whatever a post or an account may have worded goes in `plain_text`, where Slack formats and links nothing."""
    heading = f"{_HEADINGS[alert.kind]} in {alert.theme}"
    quote = f"“{alert.text}”" if alert.text else "Its post has been deleted."
    notes = [_plain(f"A post's own words, which may be false. {alert.at or ''}".strip())]
    if link:
        notes.append({"type": "mrkdwn", "text": f"<{_escaped(link)}|Open the claim>", "verbatim": True})
    sections = [{"type": "section", "text": _plain(text)} for text in (f"{heading}: {alert.detail}", quote)]
    return msgspec.json.encode(
        {
            # Only notifications show this. Services that imitate Slack take a bare @channel in it for a mention.
            "text": _escaped(f"{heading}: {quote}".replace("@", "＠")),
            "mrkdwn": False,
            "unfurl_links": False,
            "unfurl_media": False,
            "blocks": [*sections, {"type": "context", "elements": notes}],
        }
    )


def _plain(text: str) -> dict[str, object]:
    return {"type": "plain_text", "text": _escaped(text), "emoji": False}


def _escaped(text: str) -> str:
    shown = text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"
    return html.escape(shown.translate(_REORDERING), quote=False)
