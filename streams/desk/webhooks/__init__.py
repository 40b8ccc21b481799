"""Alerts, sent on to other systems. See docs/webhooks.md."""
