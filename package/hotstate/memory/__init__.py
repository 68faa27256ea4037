"""What the entries mean together, and how they are changed."""
