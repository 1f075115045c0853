"""A study: its design, guidelines and team, who may see what, its front pages, and its deletion."""
