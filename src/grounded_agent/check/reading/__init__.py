"""Text in, passages and typed values out. Replies and evidence are read by the same code."""
