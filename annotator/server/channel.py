"""Where waitress's handling of a connection doesn't suit us."""

import shutil

from django.conf import settings
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.receiver import FixedStreamReceiver

from annotator.server.errors import NO_ROOM_HEADER

COPIES = 3  # an upload lies on the disk as waitress's buffer, as Django's file, and as the job's


class Drain(OverflowableBuffer):
    def append(self, s: bytes) -> None:
        """Keep nothing."""


class Parser(HTTPRequestParser):
    """An upload that would fill the disk is read and dropped, since a browser hears no answer until it has sent all."""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        size = self.content_length
        if size >= self.adj.inbuf_overflow and size * COPIES > shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free:
            self.body_rcv = FixedStreamReceiver(size, Drain(self.adj.inbuf_overflow))
            self.headers = {**self.headers, NO_ROOM_HEADER: "1"}


class Channel(HTTPChannel):
    parser_class = Parser

    def handle_write(self) -> None:
        # While a request's thread holds this lock to send, waitress would spin on it, and starve that very thread.
        with self.outbuf_lock:
            super().handle_write()
