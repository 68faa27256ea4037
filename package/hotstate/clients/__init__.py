"""One folder for each client in `client_table.py`. Only code in that folder knows the client."""
