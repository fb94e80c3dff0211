"""The one path from a record to its verdict, with totals and output files."""
