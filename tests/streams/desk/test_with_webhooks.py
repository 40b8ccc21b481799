"""The `desk` command sends what comes through a real broker."""

import signal

from msgspec.structs import replace

from tests.streams.desk.conftest import Desk, until
from tests.streams.desk.receivers import PATH, SECRET, Signed, Slack
from tests.streams.desk.samples import alert


def test_alerts_go_once_across_a_restart_and_past_a_stuck_endpoint(start_desk, tmp_path):
    (tmp_path / "hooks.toml").write_text('[webhooks.stuck]\nformat = "slack"\n[webhooks.pager]')
    flags = ["--config", str(tmp_path / "hooks.toml")]
    with Slack() as stuck, Signed() as pager:
        secrets = {"STUCK_URL": stuck.url, "PAGER_URL": pager.url, "PAGER_SECRET": SECRET}
        variables = {f"CLAIMSTREAM_WEBHOOK_{name}": value for name, value in secrets.items()}
        desk = start_desk(alert("history"), flags=flags, **variables)
        stuck.door.clear()
        desk.topics.send(alert("a"))
        until(lambda: pager.accepted and stuck.requests)
        desk.child.process.send_signal(signal.SIGTERM)
        stuck.door.set()
        assert desk.child.process.wait(60) == 0

        desk.topics.send(replace(alert("a"), text=""), alert("b"))
        stuck.answers.append((410, {}))
        desk.child.log.unlink()
        again = Desk(desk.topics, desk.child.log, flags, variables)
        try:
            again.wait("overview", lambda seen: [bool(hook["error"]) for hook in seen["webhooks"]] == [False, True])
            until(lambda: len(pager.accepted) == 2)
        finally:
            again.child.stop()
    assert ([id_[0] for id_ in pager.ids], len(stuck.accepted), len(stuck.requests)) == (["a", "b"], 1, 2)
    log = again.child.log.read_text()
    assert ("answered 410" in log, PATH in log) == (True, False)
