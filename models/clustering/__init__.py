"""Incremental clustering of posts into claims, through an index."""
