"""The limits on what is read. Each lies far above real use, and docs/reference/formats.md gives the main ones."""

MB = 1_000_000

NOTE_CHARACTERS = 10 * MB
RECORD_BYTES = 64 * MB  # whatever is held whole: a line, a JSON item, an XML document, a note's own file
META_DEPTH = 20
JSON_DEPTH = 100
TAG_DEPTH = 100

FILES = 500_000  # in a folder or zip
FOLDER_DEPTH = 20
ZIP_LISTING_BYTES = 100 * MB
UNPACKED_BYTES = 10_000 * MB
PACKING_RATIO = 500  # applies once a zip unpacks to more than RECORD_BYTES
WORKBOOK_BYTES = 2_000 * MB  # unpacked
