"""What runs when a client sends an event. Start-up time matters here, so import little."""
