"""The Notes and Export tabs, and the pages for archives, deletion, trying the algorithms and the API’s docs."""
