"""A comparison's report, with its tables and figures."""
