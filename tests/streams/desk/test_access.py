"""People, roles and a sign-in proxy, at the `desk` command. Its guards against other sites are in test_api."""

import argparse

import pytest

from claimstream.models.errors import InputError
from claimstream.streams.archive.database import Archive
from claimstream.streams.commands.cli import main
from claimstream.streams.desk.access import Access
from claimstream.streams.desk.access_settings import AccessSettings
from claimstream.streams.desk.settings import DeskSettings
from claimstream.streams.terminal.settings import from_arguments, load
from tests.streams.desk.samples import CLAIMS

SHARED = "a-shared-token-with-%zz"
REFUTE = {"claim_id": "dam", "verdict": "false"}
REWORD = {"action": "reword", "claim_id": "dam", "statement": "The dam broke"}
PROXY = ["--desk-proxy-header", "X-Forwarded-Email", "--desk-url", "https://desk.example/"]


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def proxied(name, groups=None, **others):
    return {"Authorization": None, "Host": "desk.example", "X-Forwarded-Email": name, "X-Groups": groups, **others}


@pytest.fixture
def token(capsys):
    """`claimstream token` on a desk's archive. Gives what it printed, or None if it failed."""

    def run(desk, *words):
        failed = main(["token", *words, "--archive", str(desk.child.log.with_name("archive.sqlite"))])
        printed = capsys.readouterr().out.strip()
        return None if failed else printed

    return run


@pytest.fixture(scope="module")
def desk(start_desk):
    flags = [*PROXY, "--desk-proxy", "127.0.0.1", "--desk-analysts", "Cy@news.example"]
    flags += ["--desk-proxy-groups-header", "X-Groups", "--desk-analyst-groups", "checkers"]
    return start_desk(*CLAIMS, flags=flags, CLAIMSTREAM_DESK_TOKEN=SHARED)


def test_tokens_take_effect_at_once_and_the_last_revoked_leaves_it_shut(start_desk, token):
    desk = start_desk(*CLAIMS)
    assert desk.get("me") == {"name": None, "role": "analyst", "via": "open", "suffix": ""}
    first = token(desk, "add", "Zoë")
    assert desk.request("/api/me")[0] == 401
    assert desk.request("/api/me", headers=bearing(first) | {"Host": "desk.example"})[1]["name"] == "Zoë"
    assert token(desk, "add", "ZOË ") is None
    token(desk, "revoke", "Zoë")
    assert desk.request("/api/me")[0] == desk.request("/api/me", headers=bearing(first))[0] == 401
    assert token(desk, "list").startswith("Zoë\trevoked\t")
    assert token(desk, "revoke", "Zoë") is None
    second = token(desk, "add", "Zoë", "--role", "analyst")
    assert desk.request("/api/me", headers=bearing(second))[1]["role"] == "analyst"
    assert desk.request("/api/me", headers=bearing(first))[0] == 401
    assert not any(second.encode() in path.read_bytes() for path in desk.child.log.parent.iterdir())


@pytest.mark.parametrize("name", ["", " ", "a" * 101, "a\nb", "\udcff", "Ana  (Shared Token)", "(shared token)"])
def test_a_name_that_could_mislead_gets_no_token(desk, token, name):
    assert token(desk, "add", name) is None


def test_a_reader_reads_and_cannot_write(desk, token):
    for reader in (bearing(token(desk, "add", "Bo")), proxied("bo@news.example", "sport,checkers-2")):
        assert desk.request("/api/claims", headers=reader)[0] == 200
        assert desk.request("/api/claims.csv", {"ids": ["dam"]}, reader)[0] == 200
        assert desk.request("/api/check", {}, reader)[0] != 403
        for path, body in (("/api/verdicts", REFUTE), ("/api/corrections", REWORD)):
            status, answer, _ = desk.request(path, body, reader)
            assert (status, "reader" in answer["error"]) == (403, True)


def test_a_name_is_neither_overridden_nor_taken(desk, token):
    ana = bearing(token(desk, "add", "Ana", "--role", "analyst"))
    for path, body in (("/api/verdicts", REFUTE), ("/api/corrections", REWORD)):
        assert desk.request(path, {**body, "by": "Eve"}, ana)[1]["by"] == "Ana"
    for by in ({"by": "ana"}, {}):
        assert desk.request("/api/verdicts", {**REFUTE, "verdict": "withdrawn", **by})[0] == 409
    for by in ("Ana", "Ana (shared token)"):
        assert desk.request("/api/verdicts", {**REFUTE, "by": by})[1]["by"] == "Ana (shared token)"
    for by in ("", " \t", "\u200b"):
        assert desk.request("/api/verdicts", {**REFUTE, "by": by})[0] == 400


def test_the_proxy_names_analysts_by_list_or_group(desk):
    for name, groups in (("cy@news.example", None), ("zoë@news.example", "sport, checkers")):
        own_page = proxied(name.encode(), groups, Origin="https://desk.example", Authorization="Basic Y3k6")
        for host in ("desk.example", "127.0.0.1:8070"):  # nginx sends the second unless it is told otherwise
            assert desk.request("/api/verdicts", {**REFUTE, "by": "Eve"}, own_page | {"Host": host})[1]["by"] == name


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (proxied(""), 401),
        (proxied(b"\xff"), 403),
        (proxied("cy@news.example", Host="rebound.example"), 403),
        (proxied("cy@news.example", Origin="https://other.example"), 403),
        (proxied("cy@news.example", **{"Sec-Fetch-Site": "same-site"}), 403),
        (proxied("cy@news.example", **{"x-forwarded-email": "bo@news.example"}), 403),
    ],
)
def test_what_the_proxy_passes_on_is_still_guarded(desk, headers, status):
    assert desk.request("/api/claims", headers=headers)[0] == status


def test_the_header_from_another_peer_is_not_believed(start_desk):
    desk = start_desk(ready=False, flags=[*PROXY, "--desk-proxy", "192.0.2.0/24"])
    assert desk.request("/api/me", headers=proxied("cy@news.example", **{"X-Forwarded-For": "192.0.2.1"}))[0] == 401


@pytest.mark.parametrize(
    ("variable", "value"), [("TOKEN", ""), ("TOKEN", " "), ("TOKEN_FILE", ""), ("TOKEN_FILE", "/dev/null")]
)
def test_an_empty_token_does_not_open_the_desk(monkeypatch, variable, value):
    monkeypatch.setenv(f"CLAIMSTREAM_DESK_{variable}", value)
    with pytest.raises(InputError, match=r"set but empty|16 to 512"):
        Access(AccessSettings(), load(DeskSettings, argparse.Namespace()), Archive.in_memory())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"desk_proxy": "10.0.0.1"}, "needs desk_proxy_header"),
        ({"desk_proxy_header": "X-User"}, "needs desk_proxy"),
        ({"desk_proxy": "0.0.0.0/0"}, "every address"),
        ({"desk_proxy": "proxy.example"}, "network"),
        ({"desk_url": "desk.example"}, "https://"),
    ],
)
def test_a_proxy_is_named_in_full(given, cause):
    with pytest.raises(InputError, match=cause):
        from_arguments(AccessSettings, given)
