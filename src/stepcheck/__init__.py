"""stepcheck verifies derivations."""
