"""Browser experiments, written as folders of static files."""
