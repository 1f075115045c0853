"""Longest-match finding over a trie of words.

The trie grows only along the paths that texts take, so a vocabulary of any size is ready as soon as it is read.
"""

from assertion.concepts.folding import blank, simplify
from assertion.concepts.spellings import Spelling, fit, spelling_of
from assertion.concepts.terms import Packed, branch, unpack
from assertion.records import Mention

# What each next word leads to: a node, or the packed terms that will make one when a text first gets that far.
_Branches = dict[str, "_Node | str"]
_Node = tuple[_Branches, tuple[Spelling, ...]]  # with the spellings that end here
# The last word of a term, its spellings, and the next shorter term. It is quicker to make than a list of them.
_Ending = tuple[int, tuple[Spelling, ...], "_Ending | None"]

_LEAF: _Branches = {}  # shared by every leaf, so that it stays in the processor's cache
_NO_WORD = " "  # added after the last word, so that the search needs no check for the end of the text


def _grow(group: str, words: list[str]) -> _Node:
    """The node for the packed terms that start with these words."""
    longer = branch(group, len(words) - words.count(""))
    # Spellings with case or punctuation are tried first, so that "HIV+" wins over "HIV".
    ended = sorted(unpack(longer.pop("", "")), key=lambda term: (not term.match_case, -len(term.text)))
    return {**longer} or _LEAF, tuple(map(spelling_of, ended))


class Matcher:
    """Finds packed terms. A node is stored only once whole, so threads may share the trie as it grows."""

    def __init__(self, packed: Packed) -> None:
        self._root: _Branches = {**packed}

    def find(self, text: str) -> list[Mention]:
        blanked = blank(text)
        # Splitting at every space leaves an empty word for each extra separator, so lengths add up to offsets.
        written = blanked.split(" ")
        words = written if blanked.isascii() else simplify(blanked).split(" ")
        words.append(_NO_WORD)
        root = self._root
        found: list[Mention] = []
        free = 0  # the first word that is in no mention
        known, start = 0, 0  # a word, and its offset

        for first, word in enumerate(words):
            if word not in root or first < free:
                continue
            ending: _Ending | None = None
            branches, last = root, first
            while True:
                node = branches[word]
                if isinstance(node, str):
                    node = branches[word] = _grow(node, words[first : last + 1])
                branches, spellings = node
                if spellings:
                    ending = last, spellings, ending
                last += 1
                while not (word := words[last]):
                    last += 1
                if word not in branches:
                    break
            if ending is None:
                continue

            start += len("".join(written[known:first])) + first - known
            known = first
            while ending:
                last, spellings, ending = ending
                phrase = written[first] if last == first else " ".join(written[first : last + 1])
                end = start + len(phrase)
                if spellings[0].plain and (last == first or text[start:end].lower() == phrase):
                    found.append(Mention(start, end, None, None, None, spellings[0].code))
                elif (mention := fit(text, start, end, spellings)) and (not found or found[-1].end <= mention.start):
                    found.append(mention)
                else:
                    continue
                free = last + 1
                break
        return found
