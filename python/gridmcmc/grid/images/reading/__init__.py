"""Images from the forms in which people have them."""
