"""MCP servers as tools, through the official SDK. It is imported when a server is opened."""
