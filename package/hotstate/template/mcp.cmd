@call "%~dp0run.cmd" plugin-mcp %*
