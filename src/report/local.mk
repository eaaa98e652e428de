libprofkit_a_SOURCES += \
	src/report/document.c src/report/document.h \
	src/report/style.c src/report/style.h
