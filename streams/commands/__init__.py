"""One module a command, each with `add_arguments(parser)` and `main(args)`.

Heavy libraries are imported inside `main`, so that `--help` stays quick.
"""
