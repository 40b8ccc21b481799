"""The sliding window of one theme: its posts, claims and sources."""
