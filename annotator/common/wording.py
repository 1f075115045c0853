def counted(number: int, noun: str) -> str:
    """As in "1 document" and "1,200 documents"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
