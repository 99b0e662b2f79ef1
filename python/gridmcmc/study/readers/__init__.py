"""Reading participants' answers as experiments and survey services save them."""
