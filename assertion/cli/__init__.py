"""The subcommands of `python -m assertion`: each module has a docstring, `add_arguments(parser)` and `run(args)`."""
