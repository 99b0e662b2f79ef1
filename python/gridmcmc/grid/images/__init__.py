"""Images, and the forms in which people have them."""
