"""Past chats, read from the clients' own transcripts. Nothing here writes."""
