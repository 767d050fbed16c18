"""A sentence and the evidence in, a verdict on each value out."""
