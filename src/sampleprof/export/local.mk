libprofkit_a_SOURCES += \
	src/sampleprof/export/export.h \
	src/sampleprof/export/flame.c src/sampleprof/export/flame.h \
	src/sampleprof/export/collapsed.c \
	src/sampleprof/export/linker.c src/sampleprof/export/linker.h \
	src/sampleprof/export/pprof.c

# The flame graph's page is compiled in: each file becomes the bytes of an array's initialiser.
page_files = \
	src/sampleprof/export/page/graph.js \
	src/sampleprof/export/page/model.js \
	src/sampleprof/export/page/page.css \
	src/sampleprof/export/page/page.html \
	src/sampleprof/export/page/page.js \
	src/sampleprof/export/page/search.js \
	src/sampleprof/export/page/table.js \
	src/sampleprof/export/page/words.js
page_arrays = $(page_files:=.inc)
EXTRA_DIST += $(page_files)
BUILT_SOURCES += $(page_arrays)
CLEANFILES += $(page_arrays)

$(page_arrays): $(page_files)
	$(AM_V_GEN)$(MKDIR_P) src/sampleprof/export/page && array=$@ && \
	od -An -v -tu1 "$(srcdir)/$${array%.inc}" >$@.tmp && \
	sed 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp
