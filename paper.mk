.PHONY: paper figures reproduce verify-paper

PAPER ?= rates landscapes classic constrained mnist noise deep

# Runs what results/paper/ lacks. After a change of code, add PAPER_FLAGS=--replace.
paper: build
	@for suite in $(PAPER); do bin/optbench run $$suite --out results/paper/$$suite $(PAPER_FLAGS) || exit; done

# Redraws everything from the committed records, into out/paper/. It needs no data set. The manual's figures come from them.
figures: build
	@for suite in $(PAPER); do \
	  out=out/paper/$$suite && \
	  bin/optbench plot results/paper/$$suite --out $$out --format pdf,svg,png >/dev/null && \
	  bin/optbench table results/paper/$$suite --format latex >$$out/tables.tex && \
	  bin/optbench report results/paper/$$suite --out $$out/report.html >/dev/null && \
	  echo $$out || exit; \
	done
	$(if $(filter mnist,$(PAPER)),@cp out/paper/mnist/curves-MNIST-784-128-10.png docs/mnist.png)
ifneq ($(filter deep,$(PAPER)),)
	@bin/optbench plot results/paper/deep --suite docs/deep-figure.toml --out out/paper/deep/combined --format png >/dev/null
	@cp out/paper/deep/combined/deep.png docs/deep.png
endif

# deep is tuned by the clock, so a fresh run may choose other settings. Its stored trials are rerun instead.
reproduce: build
	@mkdir -p out && fresh=$$(mktemp -d out/reproduce-XXXXXX) && status=0 && \
	for suite in $(filter-out deep,$(PAPER)); do \
	  bin/optbench run $$suite --out $$fresh/$$suite >/dev/null || status=1; \
	  go run ./scripts/reproduce results/paper/$$suite $$fresh/$$suite || status=1; \
	done; $(if $(filter deep,$(PAPER)),bin/optbench verify results/paper/deep || status=1;) \
	echo "the fresh records are in $$fresh"; exit $$status

verify-paper: build
	@status=0; for suite in $(PAPER); do \
	  printf '%s: ' $$suite; bin/optbench verify results/paper/$$suite --sample 4 || status=1; \
	done; exit $$status
