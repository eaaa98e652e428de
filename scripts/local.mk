dist_bin_SCRIPTS = scripts/profkit-fleet

completiondir = $(datadir)/bash-completion/completions
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/scripts/completion.bash '$(DESTDIR)$(completiondir)/profkit'
	$(INSTALL_DATA) $(srcdir)/scripts/completion.bash '$(DESTDIR)$(completiondir)/profkit-fleet'
uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/profkit' '$(DESTDIR)$(completiondir)/profkit-fleet'

EXTRA_DIST += \
	scripts/bench \
	scripts/benchmarks/__init__.py \
	scripts/benchmarks/counters.py \
	scripts/benchmarks/coverage.py \
	scripts/benchmarks/fdata.py \
	scripts/benchmarks/features.py \
	scripts/benchmarks/measure.py \
	scripts/benchmarks/recordings.py \
	scripts/benchmarks/samples.py \
	scripts/check-layers \
	scripts/common.bash \
	scripts/completion.bash \
	scripts/demo \
	scripts/fuzz \
	scripts/lint \
	scripts/newest-compilers \
	scripts/random-profile \
	scripts/random-program \
	scripts/random-runs \
	scripts/test
