"""Dates and periods in English."""
