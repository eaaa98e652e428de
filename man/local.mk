dist_man_MANS = \
	man/profkit-bolt.7 \
	man/profkit-bisect.1 \
	man/profkit-coverage.7 \
	man/profkit-diff.1 \
	man/profkit-export.1 \
	man/profkit-filter.1 \
	man/profkit-fleet.1 \
	man/profkit-formats.7 \
	man/profkit-generate.1 \
	man/profkit-instrumentation.7 \
	man/profkit-internals.7 \
	man/profkit-layout.7 \
	man/profkit-llvm-cov.1 \
	man/profkit-llvm-profdata.1 \
	man/profkit-llvm-profgen.1 \
	man/profkit-losses.7 \
	man/profkit-merge.1 \
	man/profkit-news.7 \
	man/profkit-overlap.1 \
	man/profkit-patterns.7 \
	man/profkit-performance.7 \
	man/profkit-recordings.7 \
	man/profkit-show.1 \
	man/profkit-stale.1 \
	man/profkit.1
