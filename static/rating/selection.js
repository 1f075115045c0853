// From places in the page to code-point offsets in a NoteText.
//
// `root` must hold exactly the note's text, apart from any `.chip` elements. An HTML parser drops carriage returns,
// so markup from the server has to write them as &#13;.

/** The offset of a DOM position. One before or after `root` counts as the text's start or end. */
function offsetAt(root, text, node, offset) {
  const before = document.createRange();
  before.selectNodeContents(root);
  const side = before.comparePoint(node, offset);
  if (side) return side < 0 ? 0 : text.length;
  before.setEnd(node, offset);
  let units = before.toString().length;
  for (const chip of root.querySelectorAll(".chip")) {
    if (chip.contains(node)) {
      before.setStart(chip, 0);
      units -= before.toString().length;
      break;
    }
    if (before.comparePoint(chip, 0) > 0) break;
    units -= chip.textContent.length;
  }
  return text.pointAt(units);
}

/** What the person has selected in `root`, as `{start, end}` snapped to whole words, or null. */
export function selectedSpan(root, text) {
  const selection = document.getSelection();
  if (!selection.rangeCount || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const start = offsetAt(root, text, range.startContainer, range.startOffset);
  const end = offsetAt(root, text, range.endContainer, range.endOffset);
  return start < end ? text.snap({ start, end }) : null;
}

/** The offset nearest a point of the window, or null if that is outside `root`. */
export function offsetAtPoint(root, text, x, y) {
  const caret = document.caretPositionFromPoint?.(x, y);
  const range = caret ? null : document.caretRangeFromPoint?.(x, y); // Safari
  const [node, offset] = caret ? [caret.offsetNode, caret.offset] : [range?.startContainer, range?.startOffset];
  return node && root.contains(node) ? offsetAt(root, text, node, offset) : null;
}
