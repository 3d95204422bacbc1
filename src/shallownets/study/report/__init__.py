"""What the report notebook calls: the study's files, and sentences computed from them."""
