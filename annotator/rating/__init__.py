"""The rating loop: handing out tasks, and saving judgments."""
