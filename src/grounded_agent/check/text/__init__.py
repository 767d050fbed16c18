"""Reading text: passages, words, and the typed values in them."""
