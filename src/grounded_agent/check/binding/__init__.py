"""Which record, and which field of it, each part of a sentence speaks of."""
