"""Users' files: posts in any shape and order, and tables."""
