"""Small changes to a real record that respect its structure: dates change as dates, and JSON in a text as JSON."""
