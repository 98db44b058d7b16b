"""The results database: its schema, its one writer and its queries."""
