# Comparing and exporting profiles.

libprofkit_a_SOURCES += \
	src/profile/pair.c src/profile/pair.h \
	src/compare/diff.c src/compare/diff.h src/compare/overlap.c src/compare/overlap.h \
	src/export/export.h src/export/folded.c src/export/pprof.c src/export/stacks.c \
	src/export/stacks.h \
	src/report/diff.c src/report/diff.h src/report/flame.c src/report/flame.h \
	src/report/overlap.c src/report/overlap.h \
	src/cli/diff.c src/cli/export.c src/cli/overlap.c src/cli/pairs.c src/cli/pairs.h

# The flame graph's page is compiled in: each file becomes the bytes of an array's initialiser.
page_files = src/report/page/page.css src/report/page/page.html src/report/page/page.js
page_arrays = $(page_files:=.inc)
EXTRA_DIST += $(page_files)
BUILT_SOURCES += $(page_arrays)
CLEANFILES += $(page_arrays)

$(page_arrays): $(page_files)
	$(AM_V_GEN)$(MKDIR_P) src/report/page && array=$@ && \
	od -An -v -tu1 "$(srcdir)/$${array%.inc}" >$@.tmp && \
	sed 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp

dist_man_MANS += man/profkit-diff.1 man/profkit-export.1 man/profkit-overlap.1
command_tests += tests/cli/diff.bats tests/cli/export.bats tests/cli/overlap.bats
EXTRA_DIST += tests/cli/flame_page.js tests/data/after.txt tests/data/before.txt
