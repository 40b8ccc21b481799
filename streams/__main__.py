"""`python -P -m streams`: how one command starts another."""

from streams.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
