"""English to values: dates, periods, quantities and sentences. Pure."""
