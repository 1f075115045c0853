"""Documents, the items cut from them, and algorithms' runs over them."""
