"""The models that are fitted to people, as they predict and as they are stored."""
