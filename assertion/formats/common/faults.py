"""Report all of a file's faults at once."""

from collections.abc import Sequence

from assertion.errors import FaultListError, InputError, printable
from assertion.formats.common.summary import first_few

MOST_FAULTS = 1_000  # with more faults than this, the whole file is probably being read the wrong way
WAY_OUT = "To take the other documents, skip the faulty ones (in a command, --skip-faulty)"


def refusal(faults: Sequence[InputError], can_skip: bool) -> InputError:
    if len(faults) == 1:
        return InputError(faults[0].cause + f". {WAY_OUT}" * can_skip, faults[0].file, faults[0].line)
    listed = first_few([printable(str(fault)) for fault in faults])
    return FaultListError("\n".join([f"{len(faults):,} faults were found:", *listed, *[WAY_OUT] * can_skip]))
