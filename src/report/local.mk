libprofkit_a_SOURCES += \
	src/report/columns.c src/report/columns.h \
	src/report/document.c src/report/document.h \
	src/report/hot_table.c src/report/hot_table.h \
	src/report/quoting.c src/report/quoting.h \
	src/report/source_text.c src/report/source_text.h \
	src/report/style.c src/report/style.h \
	src/report/tsv.c src/report/tsv.h
