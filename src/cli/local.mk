libprofkit_a_SOURCES += \
	src/cli/bisect.c \
	src/cli/command.c src/cli/command.h \
	src/cli/diff.c \
	src/cli/export.c \
	src/cli/generate.c src/cli/generate.h \
	src/cli/help.c src/cli/help.h \
	src/cli/instr_options.c \
	src/cli/loss_rules.c src/cli/loss_rules.h \
	src/cli/merge.c src/cli/merge.h \
	src/cli/option.c src/cli/option.h \
	src/cli/overlap.c \
	src/cli/parser.c src/cli/parser.h \
	src/cli/recipe.c src/cli/recipe.h \
	src/cli/release.c src/cli/release.h \
	src/cli/shared_options.c src/cli/shared_options.h \
	src/cli/show.c src/cli/show.h \
	src/cli/stale.c \
	src/cli/suggestion.c src/cli/suggestion.h
