"""Numbers, units and quantities in English."""
