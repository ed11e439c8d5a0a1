/* Finds a binary's files, each once. A file whose build id is not the one wanted is never given. */
#pragma once

#include "util/binary/files/elf_file.h"

/* The file that was mapped; for the kernel, a vmlinux. */
struct elf_file *binary_main_file(struct binary *binary);
/* The file with the DWARF, which may be the main file; failing that, one with a symbol table. */
struct elf_file *binary_debug_file(struct binary *binary);
/* The file that dwz moved shared DWARF to. */
struct elf_file *binary_alt_file(struct binary *binary);

/* Whether the running kernel is the one that was recorded, and the recorded kernel's id if known.
 */
bool kernel_is_running(const struct binary *kernel);
struct build_id kernel_build_id(const struct binary *kernel);
