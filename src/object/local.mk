libprofkit_a_SOURCES += src/object/binary_folder.h src/object/compiler.h \
	src/object/coverage_sections.h src/object/debug_paths.h src/object/elf_file.h \
	src/object/instrumentation.h src/object/source_map.h src/object/symbol_names.h

if HAVE_BINARIES
libprofkit_a_SOURCES += \
	src/object/binary.c src/object/binary.h \
	src/object/binary_folder.c \
	src/object/block_map.c src/object/block_map.h \
	src/object/blocks.c src/object/blocks.h \
	src/object/compiler.c \
	src/object/coverage_sections.c \
	src/object/debug_info.c src/object/debug_info.h \
	src/object/discriminators.h \
	src/object/eh_frame.c src/object/eh_frame.h \
	src/object/elf_file.c \
	src/object/function_ranges.h \
	src/object/instructions.c src/object/instructions.h \
	src/object/instrumentation.c \
	src/object/jump_tables.c src/object/jump_tables.h \
	src/object/line_header.c src/object/line_header.h \
	src/object/line_table.c src/object/line_table.h \
	src/object/plt.c src/object/plt.h \
	src/object/probes.c src/object/probes.h \
	src/object/program.c src/object/program.h \
	src/object/source_files.c src/object/source_files.h \
	src/object/source_map.c \
	src/object/subprograms.c src/object/subprograms.h \
	src/object/symbol_names.c \
	src/object/symbol_table.c src/object/symbol_table.h \
	src/object/unit_names.c src/object/unit_names.h \
	src/object/units.c src/object/units.h
else
libprofkit_a_SOURCES += src/object/without_binaries.c
endif
