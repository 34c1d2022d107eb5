"""What a study stores: tables, provenance, and their verification."""
