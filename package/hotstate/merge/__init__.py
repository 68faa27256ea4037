"""The git merge driver: a three-way merge of shared files, entry by entry."""
