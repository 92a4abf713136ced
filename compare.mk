.PHONY: compare

# Judges the working tree against the revision BASE; see docs/compare.md. Arguments given to make reach
# the script through the environment, where no shell reads them.
compare:
	@scripts/compare.sh "$$BASE"
