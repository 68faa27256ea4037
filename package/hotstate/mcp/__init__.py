"""The MCP server, which offers some of the commands as tools."""
