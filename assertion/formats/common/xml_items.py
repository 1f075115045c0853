"""Stream the parts of an XML file safely: no entities, no network, and libxml2's limits on depth and text."""

from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.sources import SourceFile

BLOCK = 1 << 16
SAFE = {"resolve_entities": False, "load_dtd": False, "no_network": True, "remove_comments": True, "remove_pis": True}


def whole_xml(data: bytes, file: str) -> Any:
    """The root of a small file."""
    try:
        root = etree.fromstring(data.lstrip(), etree.XMLParser(**SAFE))
    except etree.XMLSyntaxError as error:
        raise _broken(error, file) from None
    _check_start(root.getroottree(), root.tag, file)
    return root


def _broken(error: Any, file: str) -> InputError:
    return InputError(f"broken XML: {str(error.msg).partition(', line')[0]}", file, error.lineno)


def elements(entry: SourceFile, root: str, tag: str) -> Iterator[Any]:
    with entry.open() as stream:
        yield from stream_elements(stream, entry.label, root, tag)


def stream_elements(stream: IO[bytes], file: str, root: str, tag: str) -> Iterator[Any]:
    """Each element with this tag, whole, under the given root. It is dropped once the next is asked for."""
    parser = etree.XMLPullParser(("start", "end"), tag=(root, tag), **SAFE)
    pending, rooted = 0, False
    try:
        while block := stream.read(BLOCK):
            pending += len(block)
            if pending > limits.RECORD_BYTES:
                raise InputError(f"one <{tag}> is over {limits.RECORD_BYTES // limits.MB} MB", file)
            parser.feed(block)
            for event, element in parser.read_events():
                if not rooted:
                    _check_start(element.getroottree(), root, file)
                    rooted = True
                if event == "end" and element.tag == tag:
                    yield element
                    pending = 0
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
        _check_start(parser.close().getroottree(), root, file)
    except etree.XMLSyntaxError as error:
        raise _broken(error, file) from None


def _check_start(tree: Any, root: str, file: str) -> None:
    declarations = tree.docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError("the XML declares entities, which are not safe to read", file)
    if tree.getroot().tag != root:
        raise InputError(f"the XML starts with <{tree.getroot().tag[:40]}>, not with <{root}>", file)
