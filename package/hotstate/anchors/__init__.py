"""Record where the paths and names of each entry are in the project."""
