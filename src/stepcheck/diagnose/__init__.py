"""Why a step fails: the small edits that would mend it."""
