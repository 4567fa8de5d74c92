"""The names, signatures and queries of the library, against the tables in spec/."""
