"""The note: choose, render, validate. Choosing and rendering read no file and no clock."""
