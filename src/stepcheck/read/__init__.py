"""Files to syntax trees."""
