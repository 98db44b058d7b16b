"""The parts that pages are made of. None of them reads the database."""
