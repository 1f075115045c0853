"""Report all of a file's faults at once."""

from collections.abc import Sequence

from assertion.errors import InputError
from assertion.formats.common.summary import first_few

MOST_FAULTS = 1_000  # past this many, it is the whole file that is read the wrong way
WAY_OUT = "To take the other documents, skip the faulty ones (in a command, --skip-faulty)"


class FaultListError(InputError):
    """Several faults. Its message has a line for each."""


def refusal(faults: Sequence[InputError], can_skip: bool) -> InputError:
    if len(faults) == 1:
        return InputError(faults[0].cause + f". {WAY_OUT}" * can_skip, faults[0].file, faults[0].line)
    # A fault may quote a line break.
    listed = first_few([" ".join(str(fault).splitlines()) for fault in faults])
    return FaultListError("\n".join([f"{len(faults):,} faults were found:", *listed, *[WAY_OUT] * can_skip]))
