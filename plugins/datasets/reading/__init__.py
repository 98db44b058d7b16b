"""From the files that people have to a table, and from a table to texts and labels."""
