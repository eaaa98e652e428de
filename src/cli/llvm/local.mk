libprofkit_a_SOURCES += \
	src/cli/llvm/cov.c src/cli/llvm/cov.h \
	src/cli/llvm/cov_sources.c src/cli/llvm/cov_sources.h \
	src/cli/llvm/demangler.c src/cli/llvm/demangler.h \
	src/cli/llvm/profdata.c src/cli/llvm/profdata.h \
	src/cli/llvm/profgen.c src/cli/llvm/profgen.h \
	src/cli/llvm/response_files.c src/cli/llvm/response_files.h \
	src/cli/llvm/stand_in.c src/cli/llvm/stand_in.h
