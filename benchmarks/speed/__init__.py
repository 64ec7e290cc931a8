"""The rows of the speed benchmark. Each takes the options and yields lines of its table."""
