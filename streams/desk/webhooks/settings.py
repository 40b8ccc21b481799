"""The webhooks that the operator has declared, and which alerts each one wants."""

import base64
import re
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec
from yarl import URL

from claimstream.models.errors import InputError
from claimstream.streams.desk.access_settings import http_url
from claimstream.streams.records import Alert, Claim, StatusName
from claimstream.streams.terminal.settings import read_secret, setting

_SOME = msgspec.Meta(min_length=1)


class Webhook(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A `[webhooks.NAME]` table. A filter that is left out passes every alert."""

    format: Literal["json", "slack"] = "json"
    themes: Annotated[tuple[str, ...], _SOME] | None = None
    kinds: Annotated[tuple[Literal["surge", "reversal", "disputed", "precedent"], ...], _SOME] | None = None
    words: Annotated[tuple[Annotated[str, msgspec.Meta(pattern=r"\S")], ...], _SOME] | None = None
    statuses: Annotated[tuple[StatusName, ...], _SOME] | None = None
    min_posts: Annotated[int, msgspec.Meta(ge=0)] = 0

    @property
    def asks_about_claim(self) -> bool:
        return bool(self.statuses or self.min_posts)

    def wants(self, alert: Alert) -> bool:
        return (
            (not self.themes or alert.theme in self.themes)
            and (not self.kinds or alert.kind in self.kinds)
            and (not self.words or any(word.casefold() in alert.text.casefold() for word in self.words))
        )

    def wants_claim(self, claim: Claim) -> bool:
        return (not self.statuses or claim.status in self.statuses) and claim.posts >= self.min_posts


def _webhooks(tables: Any) -> tuple[tuple[str, Webhook], ...]:
    if not isinstance(tables, dict):
        raise ValueError("expected one [webhooks.NAME] table for each webhook")
    found = []
    for name, table in tables.items():
        if not re.fullmatch(r"[a-z0-9_]{1,40}", name):
            raise ValueError("a webhook's name is 1 to 40 lower-case letters, digits and underscores")
        if isinstance(table, dict) and (secrets := table.keys() & {"url", "secret"}):
            raise ValueError(f"webhooks.{name}.{min(secrets)} is a secret: set {_variable(name, min(secrets))} instead")
        try:
            found.append((name, msgspec.convert(table, Webhook)))
        except msgspec.ValidationError as error:
            raise ValueError(f"webhooks.{name}: {error}") from None
    return tuple(found)


@dataclass(frozen=True)
class WebhookSettings:
    webhooks: tuple[tuple[str, Webhook], ...] = setting(
        {}, "one `[webhooks.NAME]` table for each place that the desk sends alerts to", _webhooks, file_only=True
    )


@dataclass(frozen=True)
class Endpoint:
    """A webhook with its secrets. It has several signing keys while one replaces another."""

    name: str
    webhook: Webhook
    url: URL = field(repr=False)
    keys: tuple[bytes, ...] = field(repr=False)


def read_endpoints(settings: WebhookSettings) -> list[Endpoint]:
    """Takes the secrets from the environment. Raises InputError, which never quotes one."""
    return [
        Endpoint(name, webhook, _url(name), _keys(name) if webhook.format == "json" else ())
        for name, webhook in settings.webhooks
    ]


def _variable(name: str, secret: str) -> str:
    return f"CLAIMSTREAM_WEBHOOK_{name}_{secret}".upper()


def _url(name: str) -> URL:
    variable = _variable(name, "url")
    try:
        return http_url(read_secret(variable))
    except ValueError:
        raise InputError(f"the webhook {name} needs an http or https URL in {variable} or {variable}_FILE") from None


def _keys(name: str) -> tuple[bytes, ...]:
    variable = _variable(name, "secret")
    try:
        keys = [base64.b64decode(word.removeprefix("whsec_"), validate=True) for word in read_secret(variable).split()]
    except ValueError:
        keys = []
    if not keys or not all(24 <= len(key) <= 64 for key in keys):
        raise InputError(
            f"the webhook {name} needs a secret in {variable} or {variable}_FILE: "
            "whsec_ and 24 to 64 bytes in base64, such as from `openssl rand -base64 32`"
        )
    return tuple(keys)
