libprofkit_a_SOURCES += \
	src/cli/bisect.c \
	src/cli/command.c src/cli/command.h \
	src/cli/diff.c \
	src/cli/export.c \
	src/cli/generate.c src/cli/generate.h \
	src/cli/help.c src/cli/help.h \
	src/cli/instr_options.c \
	src/cli/llvm_profdata.c src/cli/llvm_profdata.h \
	src/cli/llvm_profgen.c src/cli/llvm_profgen.h \
	src/cli/main.c \
	src/cli/merge.c src/cli/merge.h \
	src/cli/option.c src/cli/option.h \
	src/cli/overlap.c \
	src/cli/parser.c src/cli/parser.h \
	src/cli/recipe.c src/cli/recipe.h \
	src/cli/response_files.c src/cli/response_files.h \
	src/cli/shared_options.c src/cli/shared_options.h \
	src/cli/show.c src/cli/show.h \
	src/cli/stale.c \
	src/cli/suggestion.c src/cli/suggestion.h \
	src/cli/tools.c src/cli/tools.h
