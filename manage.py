#!/usr/bin/env python
"""The `pertinent` command, for use from a checkout."""

from annotator.cli import main

if __name__ == "__main__":
    main()
