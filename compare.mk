.PHONY: compare

# Judges the working tree against the revision BASE; see docs/compare.md.
compare:
	@scripts/compare.sh "$$BASE"
