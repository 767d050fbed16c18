"""The guard inside an agent of another framework. Each module needs the extra of its name."""
