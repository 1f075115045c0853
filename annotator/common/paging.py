from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request


class Paging(LimitOffsetPagination):
    default_limit = 100
    max_limit = 1000

    def get_offset(self, request: Request) -> int:
        # A database refuses an offset past 64 bits.
        return min(super().get_offset(request), 2**31)
