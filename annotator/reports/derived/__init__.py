"""Compact rows worked out from each rated document, so that a report reads no note and runs no engine twice.

    stamps    which documents a report rests on, each with a number that changes whenever its rows would
    batches   those documents, read from the database
    kinds     the kinds of row, and how each follows from a document
    segments  storing and loading rows
    ledger    bringing them up to date

Rows count only while their document's stamp and their kind's fingerprint are today's, so none is ever stale.
"""
