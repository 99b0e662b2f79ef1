"""Models against participants' choices."""
